"""Principal components, clusters and distances between rows. None of it needs a target."""
