"""Reads the commits after the cut-off, for the code that they added and the files around it."""
