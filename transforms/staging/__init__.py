"""What the stages hand to each other: batches of documents in memory, and parts of the corpus in work files."""
