"""How each block's fruit has graded from day to day, for deciding when to harvest."""

from dataclasses import dataclass, field
from datetime import date

from edge.lots.book import Book, folded
from edge.lots.tally import Stretch, Tally, count

SEASON_S = 180 * 86_400

# Lots begun before the clock was set have no day.
_SEASON = """
    SELECT id, after_fruit, last_fruit, rules, block,
           date(started + 60 * utc_offset_min, 'unixepoch') AS day
    FROM lot WHERE block != '' AND clock_set
    AND started > (SELECT started FROM lot WHERE clock_set ORDER BY id DESC LIMIT 1) - ?
    ORDER BY id DESC
"""


@dataclass
class Block:
    name: str  # as it was last spelt
    days: dict[date, Tally] = field(default_factory=dict)
    lots: list[int] = field(default_factory=list)  # those that were summed


def ripeness_by_block(book: Book, days: int, only: str = "") -> list[Block]:
    """The latest `days` on which each block was sampled. The latest block comes first."""
    blocks: dict[str, Block] = {}
    for lot in book.sql(_SEASON, [SEASON_S]).fetchall():
        if only and folded(lot["block"]) != folded(only):
            continue
        block = blocks.setdefault(folded(lot["block"]), Block(lot["block"]))
        day = date.fromisoformat(lot["day"])
        if (day in block.days or len(block.days) < days) and (tally := count(book, Stretch.of(lot))).fruit:
            block.days.setdefault(day, Tally()).counts.update(tally.counts)
            block.lots.append(lot["id"])
    return [block for block in blocks.values() if block.lots]
