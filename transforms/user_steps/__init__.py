"""The user's own steps: their code is found by the launcher, and runs on the workers."""
