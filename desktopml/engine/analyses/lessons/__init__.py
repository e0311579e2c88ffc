"""The arithmetic of the lessons: simulations with a known truth, run through the learners that studies use."""
