"""Ripeline's block of config.txt, which holds each output off from boot until the station starts."""

import re
from pathlib import Path

from deploy.agent.machine import BOOT, Machine
from deploy.agent.manifest import Manifest

_BEGIN, _END = "# Ripeline begins: `flash` and `push --setup` write this block", "# Ripeline ends"
_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}\s*\[all\](.*?){_END}\s*", re.DOTALL | re.MULTILINE)


def with_block(config: str, lines: list[str]) -> str:
    """Last in the file, where it overrides any other line about the same pins."""
    return "\n".join([_BLOCK.sub("", config).rstrip(), "", _BEGIN, "[all]", *lines, _END, ""])


def config_file(machine: Machine, manifest: Manifest) -> Path:
    """A Jetson's firmware reads no such file. There it records the wiring that was last confirmed."""
    return machine.path(f"{BOOT}/config.txt" if manifest.is_pi else "/etc/ripeline/wiring.txt")


def read_config(file: Path) -> str:
    return file.read_text(encoding="latin-1") if file.exists() else ""


def boot_lines(machine: Machine, manifest: Manifest) -> list[str]:
    block = _BLOCK.search(read_config(config_file(machine, manifest)))
    return block[1].split() if block else []


def levels(lines: list[str]) -> set[str]:
    return {line for line in lines if line.startswith("gpio=")}


def fits_wiring(machine: Machine, manifest: Manifest) -> bool:
    return levels(boot_lines(machine, manifest)) == levels(manifest.boot)
