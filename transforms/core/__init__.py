"""What every stage shares: documents, settings, errors, draws and file access."""
