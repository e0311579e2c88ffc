"""The statistics, free of Qt."""
