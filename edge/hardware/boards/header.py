"""The 40-pin header, in BCM numbers, and which board this is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

BoardKind = Literal["pi", "jetson"]

DEVICE_TREE = Path("/proc/device-tree")
I2C_PINS = (2, 3)
PI_PWM_CHANNELS = {12: 0, 13: 1, 18: 0, 19: 1}
PI_5_PWM_CHANNELS = {12: 0, 13: 1, 18: 2, 19: 3}
JETSON_PWM_PINS = (12, 13, 22)  # header positions 32, 33 and 15


def compatible() -> str:
    """The names that the firmware gives this board and its chip; none on a workstation."""
    names = DEVICE_TREE / "compatible"
    return names.read_text() if names.exists() else ""


def this_board() -> BoardKind | None:
    names = compatible()
    return "pi" if "raspberrypi," in names else "jetson" if "nvidia,tegra" in names else None


def pwm_misfit(pins: Sequence[int], board: BoardKind) -> str | None:
    """Why these pins cannot all have hardware PWM, if they cannot."""
    able = JETSON_PWM_PINS if board == "jetson" else tuple(PI_PWM_CHANNELS)
    for pin in (pin for pin in pins if pin not in able):
        listed = ", ".join(map(str, able))
        return f"a servo or a dimmed light needs hardware PWM, which pin {pin} lacks; use one of {listed}"
    if board == "pi" and len({PI_PWM_CHANNELS[pin] for pin in pins}) < len(pins):
        return "a Pi has two PWM outputs for servos and dimmed lights; use one of 12 and 18, one of 13 and 19"
    return None
