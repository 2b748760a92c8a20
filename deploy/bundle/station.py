"""A station file as a board gets it, and what its wiring needs of the board."""

from typing import Any

import tomli_w

from deploy.agent.machine import RECORDS
from deploy.agent.manifest import HOTSPOT_STATION, MODEL, STATION
from deploy.boards import Board
from deploy.bundle.file import Source
from edge.errors import FileError
from edge.hardware.boards.header import PI_PWM_CHANNELS
from edge.model.file import open_model
from edge.page.wording import read_wording
from edge.settings import read_toml
from edge.station.config import Station

HOTSPOT_ADDRESS = "10.42.0.1"
_PWM_FUNCTIONS = {12: 4, 13: 4, 18: 2, 19: 2}  # as the overlay numbers each pin's ALT0 or ALT5


def check_deployable(station: Station, board: Board) -> None:
    if station.simulated:
        raise FileError(station.file, 'it has board = "simulated", so no gate would move; remove that line')
    if station.camera and not station.camera.is_live:
        ribbon = "picamera" if board.kind == "pi" else "csi"
        raise FileError(station.file, f'its camera is a recording; set source to "{ribbon}" or "usb"')
    for sensor in read_toml(station.file).get("sensors", ()):
        if not sensor["file"].startswith("/"):
            raise FileError(station.file, f"{sensor['file']} is not on the board; give a sensor's full path")
    station.check_board(board.kind)
    station.check_fits(open_model(station.model).card)


def station_members(station: Station) -> dict[str, Source]:
    """Paths are rewritten and comments dropped, so nothing tells of the workstation."""
    members: dict[str, Source] = {MODEL: station.model}
    table: dict[str, Any] = read_toml(station.file) | {"model": MODEL, "records": RECORDS}
    if station.page and station.page.wording:
        read_wording(station.page.wording)
        members["wording.toml"], table["page"]["wording"] = station.page.wording, "wording.toml"
    if station.display and station.display.font:
        members["font.ttf"], table["display"]["font"] = station.display.font, "font.ttf"
    page = table.get("page", {})
    host = "0.0.0.0" if page.get("host") == "0.0.0.0" else HOTSPOT_ADDRESS
    on_hotspot = table | {"page": page | {"host": host, "port": hotspot_port(station)}}
    return members | {
        STATION: tomli_w.dumps(table).encode(),
        HOTSPOT_STATION: tomli_w.dumps(on_hotspot).encode(),
    }


def hotspot_port(station: Station) -> int:
    return (station.page and station.page.port) or 8080


def boot_lines(station: Station, board: Board) -> list[str]:
    outputs = sorted(station.wiring.outputs, key=lambda output: output.pin)
    # The pull keeps a pin off once strict_gpiod has made it an input again.
    levels = [f"gpio={o.pin}=op,{'dl,pd' if o.active_high else 'dh,pu'}" for o in outputs if not o.pwm]
    if board.kind == "jetson":
        return levels
    pwm = sorted((output.pin for output in outputs if output.pwm), key=PI_PWM_CHANNELS.__getitem__)
    pins = [f"pin{n}={pin},func{n}={_PWM_FUNCTIONS[pin]}" for n, pin in zip(("", "2"), pwm, strict=False)]
    settings = {
        "dtparam=strict_gpiod": True,
        "dtparam=i2c_arm=on": station.display is not None,
        "dtparam=audio=off": bool(pwm),  # it shares the PWM channels
        f"dtoverlay={'pwm-2chan' if len(pwm) == 2 else 'pwm'},{','.join(pins)}": bool(pwm),
        "dtoverlay=w1-gpio": any("w1" in sensor.file.parts for sensor in station.sensors),
    }
    return [*levels, *(line for line, needed in settings.items() if needed)]


def system_packages(station: Station, board: Board) -> list[str]:
    needs = {
        "python3-lgpio": bool(station.wiring),
        "python3-picamera2": station.camera is not None and station.camera.kind == "picamera",
    }
    return [package for package, needed in needs.items() if needed and board.kind == "pi"]
