"""Doubts: what else could explain a good score, and the design that would rule it out."""
