"""A study as a scikit-learn script, with the files that it reads."""
