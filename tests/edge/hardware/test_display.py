import pytest

from edge.errors import RipelineError
from edge.hardware.display import Screen
from edge.hardware.settings import Display

smbus2 = pytest.importorskip("smbus2")


class Bus:
    """An I2C bus under luma's real driver."""

    def __init__(self):
        self.sent, self.answers = [], True

    def write_i2c_block_data(self, address, register, data):
        if not self.answers:
            raise OSError(121, "Remote I/O error")

    def i2c_rdwr(self, message):
        self.sent.append((message.addr, bytes(message)))

    def close(self):
        pass


@pytest.fixture
def bus(monkeypatch):
    bus = Bus()
    monkeypatch.setattr(smbus2, "SMBus", lambda port: bus)
    return bus


def test_the_result_reaches_the_panel_and_a_loose_wire_stops_nothing(bus, tmp_path):
    screen = Screen(Display(), False, tmp_path)
    screen.show("ripe", ["97% sure"])
    address, pixels = bus.sent[-1]
    lit = screen.draw("ripe", ["97% sure"]).histogram()[0]
    assert (address, sum(byte.bit_count() for byte in pixels[1:])) == (0x3C, 128 * 64 - lit)
    bus.answers = False
    screen.show("unripe")


def test_a_display_that_is_not_there_is_named(bus, tmp_path):
    bus.answers = False
    with pytest.raises(RipelineError, match="display does not answer"):
        Screen(Display(), False, tmp_path)
