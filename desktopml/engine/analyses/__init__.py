"""Questions asked of a table or a study."""
