"""Applies a model that was fitted on all rows to rows that it has not seen."""
