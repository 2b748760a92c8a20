"""Making every output safe from outside, after the process that owned them has died."""

import shutil
import subprocess
import time
from contextlib import closing

from edge.errors import RipelineError
from edge.hardware.boards import open_board
from edge.hardware.boards.header import this_board
from edge.hardware.pins import claim_off, claiming, travel_s
from edge.hardware.wiring import Output, PinPlan


def make_safe(plan: PinPlan) -> None:
    """Every output is tried, in every way there is, before any failure is raised."""
    outputs = plan.wiring.outputs
    if not outputs:
        return
    failures: dict[Output, RipelineError] = {}
    try:
        with claiming("the board's pins"), closing(open_board(plan.simulated, plan.records)) as board:
            for output in outputs:
                try:
                    claim_off(board, output)
                except RipelineError as error:
                    failures[output] = error
            time.sleep(travel_s(outputs))
    except RipelineError as error:
        failures = dict.fromkeys(outputs, error)

    if not plan.simulated and this_board() == "pi" and shutil.which("pinctrl"):
        for output in outputs:
            if output.pwm is None and _hold_off(output):
                failures.pop(output, None)
    if failures:
        raise next(iter(failures.values()))


def _hold_off(output: Output) -> bool:
    """With `strict_gpiod` a pin floats once it is let go. pinctrl writes the registers, which hold."""
    level = "dl" if output.active_high else "dh"
    return subprocess.run(["pinctrl", "set", str(output.pin), "op", level], check=False).returncode == 0
