"""Numeric readings that go in with a photo."""

import math
from collections.abc import Sequence

from edge.errors import FileError
from edge.hardware.settings import Sensor


def read_sensors(sensors: Sequence[Sensor]) -> dict[str, float]:
    return {sensor.name: _raw(sensor) * sensor.scale + sensor.offset for sensor in sensors}


def _raw(sensor: Sensor) -> float:
    try:
        if math.isfinite(number := float(sensor.file.read_text(encoding="utf-8-sig"))):
            return number
        cause = "it is not a number"
    except OSError as error:
        cause = error.strerror or "it cannot be read"
    except ValueError:
        cause = "it is not a number"
    raise FileError(sensor.file, f"{cause}; check the {sensor.name} sensor")
