"""The page's words, in English or as translated."""

from collections.abc import Mapping
from pathlib import Path
from string import Formatter

from edge.errors import FileError, suggest

ENGLISH = Path(__file__).with_name("wording.toml")
_OPEN_TABLES = ("names", "messages")  # looked up by their English, so any key may be added


class Wording:
    def __init__(self, tables: Mapping[str, Mapping[str, str]]) -> None:
        self.tables = tables
        self._messages = {english.casefold(): text for english, text in tables["messages"].items()}

    def __call__(self, key: str, **values: object) -> str:
        table, name = key.split(".")
        phrase = self.tables[table][name]
        if self.tables["page"]["direction"] == "rtl":
            # Arrows are not mirrored as brackets are, and Latin names would reverse the words between them.
            phrase, values = (
                phrase.replace("→", "←"),
                {blank: f"\u2068{text}\u2069" for blank, text in values.items()},
            )
        return phrase.format(**values)

    def name(self, english: str) -> str:
        """A class, or a reason for having none."""
        return self.tables["names"].get(english, english)

    def message(self, english: str) -> str:
        """A fault or a refusal, as a sentence."""
        text = self._messages.get(english.casefold(), english)
        return text[:1].upper() + text[1:]


def read_wording(translation: Path | None = None) -> dict[str, dict[str, str]]:
    """What a translation leaves out stays English."""
    from edge.settings import read_toml  # with it comes pydantic, which the page's process does without

    tables = read_toml(ENGLISH)
    if translation is None:
        return tables
    for table, phrases in read_toml(translation).items():
        if table not in tables or not isinstance(phrases, dict):
            raise FileError(translation, f"[{table}] is not a table of phrases; {suggest(table, tables)}")
        for key, phrase in phrases.items():
            if problem := _problem(tables[table], key, phrase, table in _OPEN_TABLES):
                raise FileError(translation, f"[{table}] {key}: {problem}")
        tables[table] |= phrases
    return tables


def _problem(english: Mapping[str, str], key: str, phrase: object, any_key: bool) -> str | None:
    if not isinstance(phrase, str):
        return "it is not text; put it in quotes"
    if any_key:
        return None
    if key not in english:
        return f"there is no such phrase; {suggest(key, english)}"
    try:
        if _blanks(phrase) <= _blanks(english[key]):
            return None
    except ValueError:
        pass
    return f'keep what is in braces as it is in "{english[key]}"'


def _blanks(phrase: str) -> set[tuple[str | None, ...]]:
    return {tuple(blank) for _, *blank in Formatter().parse(phrase) if blank[0] is not None}
