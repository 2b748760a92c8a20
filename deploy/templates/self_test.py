"""Run on the board, with a new release's libraries, before that release may start."""

import sys
from importlib import import_module
from pathlib import Path

from edge.errors import RipelineError
from edge.model.file import open_model
from edge.station.config import read_station

try:
    station = read_station(Path(sys.argv[1]))
    station.check_fits(open_model(station.model).card)
except RipelineError as error:
    sys.exit(str(error))

# The service cannot write beside its code, so this also leaves it the bytecode for a quick start.
for module in ("edge.cli", "edge.station.run", "edge.hardware.safe", "edge.page.server", "edge.page.app"):
    import_module(module)
