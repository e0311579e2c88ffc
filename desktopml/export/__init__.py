"""The files in which a study leaves the program: spreadsheets and a script."""
