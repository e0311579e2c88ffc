"""What one window is working on, and the jobs that it runs."""
