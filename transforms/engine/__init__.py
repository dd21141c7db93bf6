"""Tasks, the files that they commit, and the shuffle between them."""
