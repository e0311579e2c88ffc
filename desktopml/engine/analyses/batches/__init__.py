"""What differs between batches or sites: their rows, and how well a model does in each."""
