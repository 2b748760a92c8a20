"""The station's PIN, which is made at random and kept beside its records."""

import os
import secrets
import unicodedata
from pathlib import Path
from tempfile import NamedTemporaryFile

from edge.errors import FileError

PIN_FILE = "pin.txt"
DIGITS = 8


def new_pin() -> str:
    return f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"


def store_pin(records: Path, pin: str) -> None:
    write_secret(records / PIN_FILE, pin)


def write_secret(path: Path, line: str) -> None:
    """Whole, and so that only the station's own user can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        file.write(f"{line}\n")
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def station_pin(records: Path) -> str:
    """The PIN, which is made now if the station has none."""
    path = records / PIN_FILE
    if not path.exists():
        store_pin(records, new_pin())
    pin = as_typed(path.read_text(encoding="utf-8-sig", errors="replace"))
    if not (pin.isascii() and pin.isdigit() and len(pin) >= DIGITS):
        raise FileError(path, f"a PIN has at least {DIGITS} digits; delete the file to get a new one")
    return pin


def as_typed(text: str) -> str:
    """A PIN in whatever digits a keypad has, without the spaces that make it easier to read."""
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in "".join(text.split()))


def spaced(pin: str) -> str:
    return " ".join(pin[start : start + 4] for start in range(0, len(pin), 4))
