"""The output folder, and what a finished job puts in it."""
