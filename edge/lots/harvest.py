"""How each block's fruit has graded from day to day, for deciding when to harvest."""

from collections import Counter, defaultdict
from datetime import date

from edge.lots.book import Book
from edge.lots.tally import Stretch, count

SEASON_S = 180 * 86_400

# Lots begun before the clock was set have no day.
_SEASON = """
    SELECT id, after_fruit, last_fruit, block, date(started + 60 * utc_offset_min, 'unixepoch') AS day
    FROM lot WHERE block != '' AND clock_set
    AND started > (SELECT started FROM lot WHERE clock_set ORDER BY id DESC LIMIT 1) - ?
    ORDER BY id DESC
"""


def ripeness_by_block(book: Book, days: int, only: str = "") -> dict[str, dict[date, Counter[str]]]:
    """Fruit by class on the latest `days` on which each block was sampled. The latest block comes first."""
    blocks: dict[str, dict[date, Counter[str]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for lot in book.sql(_SEASON, [SEASON_S]).fetchall():
        if only and _folded(lot["block"]) != _folded(only):
            continue
        by_day = blocks[spellings.setdefault(_folded(lot["block"]), lot["block"])]
        day = date.fromisoformat(lot["day"])
        if (day in by_day or len(by_day) < days) and (classes := count(book, Stretch.of(lot)).by("class")):
            by_day.setdefault(day, Counter()).update(classes)
    return {name: dict(sorted(by_day.items())) for name, by_day in blocks.items() if by_day}


def _folded(block: str) -> str:
    """So that "North 3" and "north  3" are one block."""
    return " ".join(block.casefold().split())
