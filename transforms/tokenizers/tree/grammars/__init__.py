"""The grammars that come with fimbeam, each beside its licence."""
