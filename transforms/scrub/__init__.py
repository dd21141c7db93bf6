"""Secrets and personal data are replaced."""
