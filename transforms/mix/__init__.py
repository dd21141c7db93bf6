"""Kept documents get a split and a number of copies, within any budget."""
