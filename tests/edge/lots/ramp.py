"""Records to test lots on, written straight into the station's file."""

import json

from edge.lots.book import Book, Moment
from edge.lots.lot import close_lot, start_lot
from edge.lots.settings import LotSettings
from edge.records.database import connect, crop_path

CLASSES = ["unripe", "ripe", "overripe"]
NOON = Moment(1_800_000_000 + 4 * 3600)  # 2027-01-15, at Greenwich
STATION = (
    'mode = "handheld"\nboard = "simulated"\nmodel = "model.onnx"\nrecords = "records"\n[page]\nport = 0\n'
)


def rules(**table):
    return LotSettings(**table).model_dump()


class Ramp:
    def __init__(self, folder):
        self.file, self.records = folder / "station.toml", folder / "records"
        self.file.write_text(STATION)
        self.station = connect(self.records, create=True)
        self.station.execute("PRAGMA synchronous = OFF")
        self.restart()
        self.book = Book(self.records)

    def restart(self, model="abc123", classes=CLASSES, target=None, scores=None, ordered=True, **more):
        scores = scores or {"by_class": {name: {"recall": 0.9, "samples": 40} for name in classes}}
        card = {
            "name": "palm.onnx",
            "classes": classes,
            "ordered": ordered,
            "target": target,
            "scores": scores,
            **more,
        }
        with self.station:
            insert = """INSERT INTO run (started, model, card, after_fruit)
                        SELECT 0, ?, ?, coalesce(max(id), 0) FROM fruit"""
            self.run = self.station.execute(insert, [model, json.dumps(card)]).lastrowid

    def grade(self, label, count=1, photo=None, **columns):
        """Returns the last one's id."""
        row = {"run": self.run, "time": 0, "label": label, "confidence": 0.9, "status": "ok"}
        row |= {"probabilities": "{}", "views": 1, "touching": 0, "outcome": "passed", **columns}
        with self.station:
            insert = f"INSERT INTO fruit ({', '.join(row)}) VALUES (:{', :'.join(row)})"
            self.station.executemany(insert, [row] * count)
        last = self.book.last_fruit()
        if photo:
            crop_path(self.records, last).parent.mkdir(parents=True, exist_ok=True)
            crop_path(self.records, last).write_bytes(photo)
        return last

    def start(self, name="Lorry 12", table=None, now=NOON, zone_min=0, **details):
        return start_lot(self.book, {"name": name, **details}, table or rules(), now, zone_min)

    def close(self):
        return close_lot(self.book, NOON)

    def leave(self):
        self.book.close()
        self.station.close()
