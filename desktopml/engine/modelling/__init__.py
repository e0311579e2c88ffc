"""Fitting models, validating them and testing them against chance."""
