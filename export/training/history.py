"""What a model keeps of its training data: a fingerprint of each sample, and its answer when held out.

That tells `evaluate` which photos are not new, and lets a later model be compared with this one fairly.
"""

from base64 import b64decode, b64encode

import numpy as np

from edge.model.card import Card
from export.datasets.dataset import Dataset

_ENTRY = np.dtype([("fingerprint", "<u8"), ("answer", "<f4")])  # a class's number, or a value


def pack(dataset: Dataset, held_out: np.ndarray) -> str:
    answers = held_out.argmax(axis=1) if dataset.classes else held_out[:, 0]
    entries = sorted(zip((sample.fingerprint for sample in dataset.samples), answers.tolist(), strict=True))
    return b64encode(np.array(entries, _ENTRY).tobytes()).decode()


def held_out_answers(card: Card) -> dict[int, str | float]:
    return {
        fingerprint: card.classes[int(answer)] if card.classes else answer
        for fingerprint, answer in np.frombuffer(b64decode(card.trained_on), _ENTRY).tolist()
    }
