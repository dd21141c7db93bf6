"""Finds what a file imports, and which files of its repository that is."""
