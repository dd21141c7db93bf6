import sys

from fimbeam.pipeline.cli import console

sys.exit(console())
