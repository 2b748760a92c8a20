"""The records' database, and where crops lie. The page imports this, so it stays light."""

import sqlite3
from pathlib import Path

from edge.errors import FileError
from edge.measures import MEASURES
from edge.records.schema import Schema, log_of

FILE_NAME = "records.sqlite"
CROPS_FOLDER = "crops"
CROPS_PER_FOLDER = 1000

# Why a fruit has no class, if it has none.
DOUBT = "CASE WHEN views = 0 THEN 'missed' WHEN status != 'ok' THEN status END"
# The format stores late and held fruit as missed, but a fruit is only called that if it was never graded.
OUTCOME = "CASE WHEN outcome != 'missed' OR views = 0 THEN outcome WHEN held THEN 'held' ELSE 'late' END"

RECORDS = Schema(
    FILE_NAME,
    {
        # It tells these records from another station's.
        "identity": "CREATE TABLE identity AS SELECT lower(hex(randomblob(16))) AS id",
        "run": """CREATE TABLE run (
            id INTEGER PRIMARY KEY,
            started REAL NOT NULL,          -- Unix time
            model TEXT NOT NULL,            -- the start of the model file's SHA-256
            card TEXT NOT NULL DEFAULT '{}' -- JSON: name, classes, ordered, target, scores, thresholds
        )""",
        "fruit": """CREATE TABLE fruit (
            id INTEGER PRIMARY KEY,         -- the true order, whatever the clock did. A gap is lost fruit.
            run INTEGER NOT NULL REFERENCES run,
            time REAL NOT NULL,             -- Unix time
            clock_set INTEGER NOT NULL DEFAULT 1,
            label TEXT NOT NULL,
            confidence REAL NOT NULL,
            status TEXT NOT NULL,           -- ok, unsure, unknown or blemished
            probabilities TEXT NOT NULL,    -- JSON, by class name
            advice TEXT,
            ripeness REAL,
            value REAL,
            diameter_mm REAL,
            sensors TEXT,                   -- JSON, by sensor name
            lane INTEGER,
            shot INTEGER,                   -- in the hand: the id of the first fruit of the same press
            views INTEGER NOT NULL,         -- 0: never looked at
            touching INTEGER NOT NULL,
            calibrated INTEGER NOT NULL DEFAULT 0,  -- whether its colours were corrected against a grey card
            gate INTEGER,                   -- its pin, if a gate takes this fruit
            outcome TEXT NOT NULL           -- passed where no gate takes it; else due, then fired or missed,
                                            -- or interrupted if the station died meanwhile
        )""",
        "due": "CREATE INDEX due ON fruit (id) WHERE outcome = 'due'",
        "doubtful": f"CREATE INDEX doubtful ON fruit ({DOUBT}) WHERE status != 'ok'",
        "ticket": """CREATE TABLE ticket (  -- each grade that the page asked for
            id INTEGER PRIMARY KEY,
            key TEXT NOT NULL UNIQUE,       -- the same however often it is asked for
            phone TEXT,
            shot INTEGER                    -- NULL: no fruit was found
        )""",
        "ticket_by_shot": "CREATE INDEX ticket_by_shot ON ticket (shot)",
    },
    added_columns={
        "run": {"after_fruit": "INTEGER"},  # its fruit are those with a higher id
        "fruit": {
            "held": "INTEGER",
            "blemish_outlines": "TEXT",  # JSON: the crop's width and height, and outlines in its pixels
            **dict.fromkeys(MEASURES, "REAL"),
        },
    },
)


def crop_path(folder: Path, fruit_id: int) -> Path:
    """Where a fruit's picture is, if it is still kept."""
    return folder / CROPS_FOLDER / str(fruit_id // CROPS_PER_FOLDER) / f"{fruit_id}.jpg"


def connect(folder: Path, create: bool = False) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not (create or path.exists() or log_of(path).exists()):
        raise FileError(path, "there are no records yet; `ripeline run` makes them")
    return RECORDS.open(path)
