"""Examples become rows."""
