"""Examples that hold several files of one repository."""
