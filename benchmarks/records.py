"""How long a season's records take to upgrade, count, back up, restore and salvage.

python benchmarks/records.py [FRUIT]

The station starts on records of the first format, and systemd is played by a socket.
"""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from page import FILL, PHOTOS_ONLY, page_table

from edge.records.leaves import PAGE_BYTES

FIRST_FORMAT = Path(__file__).parents[1] / "tests" / "stored" / "format-1"
RIPELINE = [sys.executable, "-m", "edge"]


def main(fruit: int = 1_000_000) -> None:
    with TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(FIRST_FORMAT, Path(scratch, "station")))
        Path("station.toml").write_text(PHOTOS_ONLY + page_table())
        records, classes = Path("records", "records.sqlite"), ["unripe", "turning", "ripe"]
        with closing(sqlite3.connect(records)) as database, database:
            chances = json.dumps(dict.fromkeys(classes, 0.3333))
            database.execute(FILL, {"fruit": fruit, "classes": json.dumps(classes), "probabilities": chances})
        print(f"{fruit:,} fruit, {records.stat().st_size / 1e6:.0f} MB")

        start("First start, which upgrades them")
        start("Next start")
        timed("report", "station.toml")
        timed("report", "station.toml")
        timed("backup", "station.toml", "-o", "backup")
        with records.open("r+b") as file:
            file.seek(records.stat().st_size // PAGE_BYTES // 4 * PAGE_BYTES)
            file.write(bytes(PAGE_BYTES))
        start("Start with one page ruined")
        print(timed("report", "station.toml"))
        print(timed("restore", "station.toml", "backup"))


def start(what: str) -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(Path("notify").absolute()))
        heard = [time.monotonic()]
        command, environment = [*RIPELINE, "run", "station.toml"], os.environ | {"NOTIFY_SOCKET": address}
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as station:
            while systemd.recv(99) != b"READY=1":
                heard.append(time.monotonic())
            heard.append(time.monotonic())
            station.terminate()
    Path(address).unlink()
    silence = max(later - earlier for earlier, later in pairwise(heard))
    print(f"{what}: ready in {heard[-1] - heard[0]:.1f} s, longest silence {silence:.1f} s")


def timed(*words: str) -> str:
    began = time.monotonic()
    said = subprocess.run([*RIPELINE, *words], check=True, stdout=subprocess.PIPE, text=True).stdout
    print(f"{words[0]}: {time.monotonic() - began:.1f} s")
    return said


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
