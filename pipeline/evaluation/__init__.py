"""`fimbeam eval`: asks models to fill a data set's held-out holes, and scores their answers."""
