"""Checks a data set against its manifest, and against itself."""
