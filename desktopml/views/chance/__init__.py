"""The test against chance, the held-out rows, the stability of selection, and the planner."""
