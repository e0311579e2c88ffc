"""Reads a file as a table."""
