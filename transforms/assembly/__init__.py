"""From a recipe to the stages' own terms. `build`, `--dry-run` and the exported transforms all start here."""
