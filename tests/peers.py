"""scikit-learn's estimators, asked for alike in every version that the lock file holds."""

from sklearn.linear_model import LogisticRegression


def logistic_peer(C=1.0, **options):
    """Version 1.10 takes the inverse of C, and calls it alpha."""
    strength = {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}
    return LogisticRegression(**strength, **options)
