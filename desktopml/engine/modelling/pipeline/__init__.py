"""One fit: the steps, a learner's solver, and the wrappers round it."""
