"""Syntax trees as sequences."""
