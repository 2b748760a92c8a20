import pytest

from tests.edge.lots.ramp import Ramp


@pytest.fixture
def ramp(tmp_path):
    ramp = Ramp(tmp_path)
    yield ramp
    ramp.leave()
