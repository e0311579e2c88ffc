"""The numerical methods that fit many labelings at once."""
