"""Looking into a finished data set, without Beam: what `inspect`, `verify` and the report share."""
