"""Lessons, and the experiments that they show."""
