"""Distances, neighbours and decision regions in two dimensions."""
