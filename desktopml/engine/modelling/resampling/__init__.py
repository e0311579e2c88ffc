"""Folds and shuffled labelings."""
