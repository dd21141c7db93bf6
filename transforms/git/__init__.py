"""Git repositories, read through the user's own `git`. It knows nothing of code or tokens."""
