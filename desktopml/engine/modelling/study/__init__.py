"""Validation and permutation studies."""
