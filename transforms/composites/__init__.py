"""The exported `PTransform`s, which run the job's own steps and stages in other Beam pipelines."""
