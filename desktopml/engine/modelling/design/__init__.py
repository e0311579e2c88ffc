"""The rows, predictors and target that a study works on."""
