"""The lot book's file."""

from edge.records.schema import Schema

FILE_NAME = "lots.sqlite"

BOOK = Schema(
    FILE_NAME,
    {
        # Of the records that the fruit ids below refer to.
        "source": "CREATE TABLE source (identity TEXT PRIMARY KEY)",
        "lot": """CREATE TABLE lot (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            supplier TEXT NOT NULL,
            block TEXT NOT NULL,
            note TEXT NOT NULL,
            weight_t REAL,
            started REAL NOT NULL,          -- Unix time
            clock_set INTEGER NOT NULL,
            utc_offset_min INTEGER NOT NULL,
            rules TEXT NOT NULL,            -- JSON: the station file's [lots] as the lot began
            after_fruit INTEGER NOT NULL,   -- its fruit are those with a higher id,
            last_fruit INTEGER,             -- up to this one
            closed REAL,
            at_closing TEXT                 -- JSON: the result and deduction then
        )""",
        "lot_by_start": "CREATE INDEX lot_by_start ON lot (after_fruit)",
        "amendment": """CREATE TABLE amendment (  -- what now stands in place of the model's grade
            fruit INTEGER PRIMARY KEY,
            correction TEXT,
            undone INTEGER NOT NULL
        )""",
        "change": """CREATE TABLE change (  -- only ever added to
            id INTEGER PRIMARY KEY,
            time REAL NOT NULL,
            lot INTEGER REFERENCES lot,
            after_closing INTEGER NOT NULL,
            fruit INTEGER,
            what TEXT NOT NULL,             -- grade, undone, restored, or the name of one of a lot's details
            was,
            became
        )""",
        "change_by_lot": "CREATE INDEX change_by_lot ON change (lot, after_closing)",
        "photo": """CREATE TABLE photo (    -- copies, since the station prunes its own
            fruit INTEGER PRIMARY KEY,
            sample_of INTEGER REFERENCES lot,
            jpeg BLOB NOT NULL
        )""",
        "photo_by_lot": "CREATE INDEX photo_by_lot ON photo (sample_of)",
        "tally": """CREATE TABLE tally (    -- the model's grades counted so far; safe to empty
            stretch TEXT PRIMARY KEY,
            last_fruit INTEGER NOT NULL,
            counts TEXT NOT NULL
        )""",
        "written_off": """CREATE TABLE written_off (  -- numbers up to these are used, though rows are lost
            name TEXT PRIMARY KEY,          -- fruit, lot, closed or change
            number INTEGER NOT NULL
        )""",
        "notice": """CREATE TABLE notice (
            id INTEGER PRIMARY KEY,
            time REAL NOT NULL,
            words TEXT NOT NULL,
            detail TEXT NOT NULL,
            dismissed INTEGER NOT NULL
        )""",
        "reply": """CREATE TABLE reply (    -- to the latest requests, in case they are sent again
            id INTEGER PRIMARY KEY,
            key TEXT NOT NULL UNIQUE,
            request TEXT NOT NULL,          -- a checksum of it
            status INTEGER NOT NULL,
            body TEXT NOT NULL
        )""",
    },
    added_columns={"lot": {"damaged": "INTEGER"}},  # its corrections, or its closing, may have been lost
    patience_s=40,  # the page holds the book while the station grades a photo
)
