"""Cheap rules: selection, quality and decontamination."""
