"""A decision tree as drawings, rules and pages."""
