"""Scores, comparisons, tuning, splits and explanations of the models of a study."""
