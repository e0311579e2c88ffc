"""The learners: what each is called, its parameters, and the algorithm that fits it."""
