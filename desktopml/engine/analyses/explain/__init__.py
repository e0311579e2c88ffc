"""What a fitted model has learned, and what it would need to do better."""
