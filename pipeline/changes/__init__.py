"""A build whose objective learns from commits. It shares deduplication, the mix and the writing with any other."""
