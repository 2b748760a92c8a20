"""What `doctor` says."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "failed"]
    topic: str
    words: str


def judge(topic: str, words: str, warning: str | None = None) -> Finding:
    return Finding("warning", topic, f"{words}; {warning}") if warning else Finding("ok", topic, words)
