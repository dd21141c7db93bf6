"""Documents become training examples."""
