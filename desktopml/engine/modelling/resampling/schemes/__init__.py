"""The ways of holding rows out. Each file declares one, and `registry` lists them."""
