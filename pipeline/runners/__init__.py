"""Where the Beam jobs run."""
