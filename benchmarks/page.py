"""What the operator's page costs a station, and how fast it answers. docs/page.md has the figures."""

import json
import math
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import click
import psutil
from belt import EXISTING, apple_belt
from belt_trial import run_for_real, workshop

from edge.lots.book import Book, Moment
from edge.lots.grades import correct
from edge.lots.lot import find_lot, start_lot
from edge.lots.settings import LotSettings
from edge.lots.tally import count
from edge.model.grader import Grader
from edge.page.pin import station_pin
from edge.records.database import connect
from edge.simulation.scoring import pulses_due
from edge.simulation.station import station_text
from edge.station.config import read_station

VIEWERS = 5
PICTURE_EVERY_S, PICTURES_A_STATUS = 0.17, 4  # as the live screen asks
PHOTOS_ONLY = 'mode = "handheld"\nboard = "simulated"\nmodel = "model.onnx"\nrecords = "records"\n'

FILL = """
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :fruit)
    INSERT INTO fruit (run, time, label, confidence, status, probabilities, diameter_mm, views,
                       touching, outcome)
    SELECT 1, n, json_extract(:classes, '$[' || (n * 7919 % 104729 % json_array_length(:classes)) || ']'),
           0.9, CASE WHEN n % 29 THEN 'ok' ELSE 'unsure' END, :probabilities, 40 + n * 31 % 250 / 10.0, 3, 0,
           CASE WHEN n % 997 THEN 'fired' ELSE 'missed' END
    FROM numbers
"""


class Visitor:
    def __init__(self, station_file: Path) -> None:
        station = read_station(station_file)
        self._connection = HTTPConnection("127.0.0.1", station.page.port, timeout=60)
        self._headers = {"Authorization": f"Bearer {station_pin(station.records)}"}

    def ask(self, path: str, method: str = "GET", body: str | None = None) -> bytes:
        try:
            self._connection.request(method, path, body, self._headers)
            answer = self._connection.getresponse()
            content = answer.read()
        except (OSError, HTTPException):
            self._connection.close()
            raise
        if answer.status >= 400:
            sys.exit(f"{path}: {answer.status} {content!r}")
        return content

    def sign_in(self) -> None:
        pin = self._headers["Authorization"].split()[1]
        self._connection.request(
            "POST", "/", f"pin={pin}", {"Content-Type": "application/x-www-form-urlencoded"}
        )
        with self._connection.getresponse() as answer:
            answer.read()
            self._headers["Cookie"] = answer.headers["Set-Cookie"].split(";")[0]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("model", type=EXISTING)
@click.argument("data", type=EXISTING)
@click.option("--rate", default=30, show_default=True, help="Fruit a second.")
@click.option("--seconds", default=15, show_default=True)
def viewers(model: Path, data: Path, rate: int, seconds: int) -> None:
    """Run `belt.py apples` with no page, with five viewers, and with the page killed halfway."""
    with workshop(model) as station_file:
        belt = apple_belt(data, rate, seconds, seed=0)
        belt.film(station_file.with_name("belt.mp4"))
        plain = station_text(belt, (500, 620, 740, 860), pulse_ms=400 / rate)
        station_file.write_text(plain)
        dues = pulses_due(belt, read_station(station_file).gates)
        click.echo(f"no page: {run_for_real(station_file, dues)}")

        station_file.write_text(plain + page_table())
        for name, kill in ("five viewers", False), ("five viewers, page killed", True):
            with watched(station_file, seconds / 2, kill) as (pictures, kills):
                trial = run_for_real(station_file, dues)
            click.echo(f"{name}: {trial}\n  {len(pictures)} pictures shown")
            for killed in kills:
                gap_s = min((t - killed for t in pictures if t > killed + 0.1), default=math.inf)
                click.echo(f"  killed, and showing pictures again after {gap_s:.1f} s")


@contextmanager
def watched(station_file: Path, halfway_s: float, kill: bool) -> Iterator[tuple[list[float], list[float]]]:
    """Yields the times at which viewers got a new picture, and at which the page was killed."""
    pictures: list[float] = []
    kills: list[float] = []
    over, port = threading.Event(), read_station(station_file).page.port

    def watch(visitor: Visitor) -> None:
        have, asked = None, 0
        while not over.wait(PICTURE_EVERY_S):
            with suppress(OSError, HTTPException):
                picture = json.loads(visitor.ask(f"/api/picture?have={have}"))
                have, asked = picture["id"], asked + 1
                if "image" in picture:
                    pictures.append(time.monotonic())
                if asked % PICTURES_A_STATUS == 0:
                    visitor.ask("/api/status")

    def halfway() -> None:
        while not pictures and not over.wait(0.1):
            pass
        if over.wait(halfway_s):
            return
        [station] = psutil.Process().children()
        if not kill:
            size = station.memory_info().rss + sum(c.memory_full_info().uss for c in station.children())
            click.echo(f"with five viewers: {size / 1e6:.0f} MB, counting shared libraries once")
        else:
            [page] = [c for c in station.children() if any(s.laddr.port == port for s in c.net_connections())]
            page.kill()
            kills.append(time.monotonic())

    threads = [threading.Thread(target=watch, args=[Visitor(station_file)]) for _ in range(VIEWERS)]
    threads.append(threading.Thread(target=halfway))
    for thread in threads:
        thread.start()
    try:
        yield pictures, kills
    finally:
        over.set()
        for thread in threads:
            thread.join()


@main.command()
@click.argument("model", type=EXISTING)
@click.option("--fruit", default=1_000_000, show_default=True)
def million(model: Path, fruit: int) -> None:
    """Time each screen with a season on record: as one open lot, and as 2,000 lots from 40 blocks."""
    for lots in 1, 2000:
        with workshop(model) as station_file:
            station_file.write_text(PHOTOS_ONLY + page_table())
            counting_s = fill(station_file, fruit, lots)
            click.echo(f"{fruit:,} fruit in {lots:,} lot(s), first counted in {counting_s:.2f} s")
            with running(station_file) as visitor:
                for path in "/", "/api/status", "/teach", "/lots", "/blocks":
                    click.echo(timed(visitor, path))
                for path in f"/lots/{lots}", f"/lots/{lots}.html", f"/api/lots/{lots}.csv":
                    click.echo(timed(visitor, path))
                click.echo(timed(visitor, f"/api/lots/{lots}/close", "POST"))


def fill(station_file: Path, fruit: int, lots: int) -> float:
    """One fruit in a thousand is corrected. Returns the seconds of counting, which a page spreads out."""
    station = read_station(station_file)
    card, counting_s = Grader(station.model).card, 0.0
    rules = LotSettings(limits=[{"classes": card.classes[:1], "at_most_percent": 40}]).model_dump()
    probabilities = json.dumps(dict.fromkeys(card.classes, 0.3333))
    with closing(connect(station.records, create=True)) as records, closing(Book(station.records)) as book:
        book.sql("PRAGMA synchronous = OFF")
        book.sql("PRAGMA wal_autocheckpoint = 1000")
        records.execute("PRAGMA synchronous = OFF")
        records.execute("INSERT INTO run VALUES (1, 0, 'filler', ?, 0)", [card.model_dump_json()])
        for number in range(1, lots + 1):
            now = Moment(time.time() - (lots - number) * 900)
            lot = start_lot(book, {"name": f"Lorry {number}", "block": f"B{number % 40}"}, rules, now)
            with records:
                values = fruit // lots, json.dumps(card.classes), probabilities
                records.execute(FILL, dict(zip(("fruit", "classes", "probabilities"), values, strict=True)))
            if number < lots:  # with no search for sample photos, of which there are none
                with book.writing():
                    closed = [now.seconds, book.last_fruit(), lot.id]
                    book.sql("UPDATE lot SET closed = ?, last_fruit = ? WHERE id = ?", closed)
            start = time.perf_counter()
            count(book, find_lot(book).stretch)
            counting_s += time.perf_counter() - start
        for number in range(1, fruit, 1000):
            correct(book, number, card.classes[0], now, after_closing=True)
    return counting_s


@contextmanager
def running(station_file: Path) -> Iterator[Visitor]:
    command = [sys.executable, "-m", "edge", "run", station_file]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            process.stderr.readline()  # the page's address
            visitor = Visitor(station_file)
            visitor.sign_in()
            yield visitor
        finally:
            process.terminate()


def timed(visitor: Visitor, path: str, method: str = "GET") -> str:
    """The first request, which also compiles the screen's template."""
    start = time.perf_counter()
    visitor.ask(path, method)
    return f"  {method} {path}: {1000 * (time.perf_counter() - start):.0f} ms"


def page_table() -> str:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"\n[page]\nport = {free.getsockname()[1]}\n"


if __name__ == "__main__":
    main()
