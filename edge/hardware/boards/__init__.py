"""One small interface over the pins of a Pi, a Jetson and a simulated board."""

from pathlib import Path

from edge.errors import RipelineError
from edge.hardware.boards.board import Board
from edge.hardware.boards.header import this_board


def open_board(simulated: bool, records: Path) -> Board:
    """A station never falls back to simulated pins by itself."""
    if simulated:
        from edge.hardware.boards.simulated import SimulatedBoard

        return SimulatedBoard(records)
    match this_board():
        case "pi":
            from edge.hardware.boards.pi import PiBoard

            return PiBoard()
        case "jetson":
            from edge.hardware.boards.jetson import JetsonBoard

            return JetsonBoard()
    raise RipelineError(
        "this computer is not a Raspberry Pi or a Jetson, so it has no pins; "
        'to try a station here, add board = "simulated" to its file'
    )
