"""Stages, the channels between them, their commits and counts, and how Beam runs them. It knows nothing of code."""
