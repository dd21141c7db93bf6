"""Exact and near duplicates are found."""
