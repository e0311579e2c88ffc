"""Scripts that are installed beside the runtime."""
