"""Growing and pruning one decision tree."""
