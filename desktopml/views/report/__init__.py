"""The report of a project, and the other forms in which a study leaves the program."""
