import pytest

from tests.export.piles.drawn import mix


@pytest.fixture(autouse=True)
def no_settling(monkeypatch):
    monkeypatch.setattr("export.piles.sitting.SETTLE_S", 0)


@pytest.fixture
def pile(tmp_path):
    return tmp_path / "pile"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "labels"


@pytest.fixture
def truth(photos, pile):
    """Fills the pile with six drawn fruit of each class."""
    return mix(photos, pile, per_class=6)
