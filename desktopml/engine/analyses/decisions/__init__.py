"""From predictions to actions: thresholds, costs, calibration and clinical usefulness."""
