"""Pages of the Geometry panel."""
