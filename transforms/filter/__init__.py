"""Rules and grammars decide which documents stay."""
