import sys

from fimbeam.pipeline.cli import main

sys.exit(main())
