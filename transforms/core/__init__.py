"""What every stage shares: documents, changes, examples, settings, errors and draws."""
