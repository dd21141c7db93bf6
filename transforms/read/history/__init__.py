"""Reads histories: the files that commits changed, and for the test the code that was added after the cut-off."""
