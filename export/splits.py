"""What the name of a folder or a list says of the photos in it: their split, or nothing at all."""

import re
import unicodedata
from collections.abc import Sequence

WHOLE = ""  # the split of photos that are in none
SPLITS = ("train", "val", "test")
_WORDS = {
    "train": "train|training|entrenamiento|treino|treinamento|entrainement|addestramento|latih|"
    "egitim|训练|訓練",
    "val": "val|valid|validation|validate|dev|eval|evaluation|validacion|validacao|validazione|validierung|"
    "validasi|dogrulama|验证|検証",
    "test": "test|testing|holdout|prueba|pruebas|teste|uji|测试|テスト",
}
_FILLER = r"(?:[-_ ]?(?:val|sets?|data|dataset|split|images?|imgs?|photos|labels|annotations|集))*"
_NAMES = {
    split: re.compile(rf"(?:.+[-_ ]|[-_]|\d+)?(?:{words}){_FILLER}[-_ ]?\d*")
    for split, words in _WORDS.items()
}
_SIDES = re.compile(r"images?|jpegimages|imgs?|photos|labels|labeltxt|annotations|ann|xmls?")


def split_named(name: str) -> str:
    """Such as train, Training Set, seg_test or instances_val2017."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold()
    return next((split for split, pattern in _NAMES.items() if pattern.fullmatch(plain)), WHOLE)


def split_of(names: Sequence[str]) -> str:
    """By the last of these names that gives one."""
    return next(filter(None, map(split_named, reversed(names))), WHOLE)


def is_side(folder: str) -> bool:
    """Whether it only parts photos from their labels, as images/ and labels/ do."""
    return bool(_SIDES.fullmatch(folder.casefold()))
