"""Inputs become documents."""
