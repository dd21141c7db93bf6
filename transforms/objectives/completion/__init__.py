"""Autocomplete: holes where a person pauses, in the prompts that editors send."""
