"""Looking into a finished data set, without Beam: what `inspect`, `verify`, `eval` and the report share."""
