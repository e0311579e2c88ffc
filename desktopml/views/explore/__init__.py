"""Pages of the Explore panel."""
