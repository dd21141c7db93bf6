"""Every tokenizer family, behind one interface."""
