"""The next-edit objective: a commit is replayed edit by edit, and stopped before one that can be foreseen."""
