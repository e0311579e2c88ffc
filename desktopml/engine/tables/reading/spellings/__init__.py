"""What the text of one cell could mean: a number, a date, a missing value or a word."""
