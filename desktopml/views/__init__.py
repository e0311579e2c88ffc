"""Pure functions from results to charts, tables and paragraphs."""
