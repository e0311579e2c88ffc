"""The preparation that is learned inside each fold."""
