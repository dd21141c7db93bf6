"""What the `fimbeam tokenizer` commands do."""
