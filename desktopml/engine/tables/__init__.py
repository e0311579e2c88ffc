"""Reading, editing and checking tables."""
