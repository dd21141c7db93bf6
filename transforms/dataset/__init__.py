"""The stored format: the manifest, the columns, the shard formats, and the reader of every released version."""
