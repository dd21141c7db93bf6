"""Rows become shards."""
