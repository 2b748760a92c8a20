"""Stand-ins for the libraries that touch a board's pins. Each keeps a history of its wires."""

import sys
from collections import defaultdict
from types import ModuleType, SimpleNamespace

from edge.hardware.boards import header, pi


class Lgpio(ModuleType):
    """As lgpio 0.2.2. A pin claimed as an output goes low unless a level is given."""

    SET_PULL_NONE, SET_PULL_UP, SET_PULL_DOWN = 128, 32, 64
    RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3

    class error(Exception):  # noqa: N801, N818
        pass

    def __init__(self):
        super().__init__("lgpio")
        self.history, self.modes, self.callbacks = defaultdict(list), {}, {}
        self.inputs, self.busy = defaultdict(lambda: 1), set()

    def gpiochip_open(self, chip):
        return 1

    def gpiochip_close(self, handle):
        pass

    def gpio_free(self, handle, pin):
        pass

    def gpio_claim_input(self, handle, pin, flags=0):
        if pin in self.busy:
            raise self.error("GPIO busy")
        self.modes[pin] = flags
        self.history[pin].append("floating")

    def gpio_claim_output(self, handle, pin, level=0, flags=0):
        self.modes[pin] = 2
        self.history[pin].append(level)

    def gpio_claim_alert(self, handle, pin, edges, flags=0):
        pass

    def callback(self, handle, pin, edges, function):
        self.callbacks[pin] = function
        return SimpleNamespace(cancel=lambda: None)

    def gpio_get_mode(self, handle, pin):
        return self.modes[pin]

    def gpio_read(self, handle, pin):
        return self.inputs[pin]

    def gpio_write(self, handle, pin, level):
        self.history[pin].append(int(level))


class JetsonGpio:
    """As Jetson.GPIO 2.1. PWM is in percent, and a pin must be set up before use."""

    BCM, OUT, IN, BOTH = 11, 0, 1, 33

    def __init__(self):
        self.mode, self.history, self.inputs = None, {}, {}

    def setmode(self, mode):
        self.mode = mode

    def setup(self, pin, direction, initial=None):
        assert self.mode == self.BCM
        if direction == self.OUT:
            self.history[pin] = [initial or 0]
        else:
            self.inputs[pin] = 1

    def output(self, pin, level):
        self.history[pin].append(int(level))

    def input(self, pin):
        return self.inputs[pin]

    def PWM(self, pin, hz):  # noqa: N802
        duties = self.history[pin] = []
        return SimpleNamespace(start=duties.append, ChangeDutyCycle=duties.append)


class Shaft:
    """An encoder's two channels, standing in for the board."""

    def __init__(self):
        self.now, self.step, self.watchers = 0.0, 0, {}

    def input(self, pin):
        return lambda: False

    def watch(self, pin, on_edge):
        self.watchers[pin] = on_edge

    def turn(self, steps):
        for _ in range(abs(steps)):
            before, self.step, self.now = self._levels(), self.step + steps // abs(steps), self.now + 0.005
            for pin, (was, level) in enumerate(zip(before, self._levels(), strict=True)):
                if was != level and pin in self.watchers:
                    self.watchers[pin](level)

    def _levels(self):
        return self.step % 4 in (1, 2), self.step % 4 in (2, 3)


def become(monkeypatch, folder, compatible):
    (folder / "compatible").write_text(compatible)
    monkeypatch.setattr(header, "DEVICE_TREE", folder)


def become_a_pi(monkeypatch, folder, model=4):
    """Returns the fake lgpio, under gpiozero's real driver for it."""
    become(monkeypatch, folder, f"raspberrypi,{model}-model-b\0brcm,bcm271{model - 3}\0")
    monkeypatch.setitem(sys.modules, "lgpio", lgpio := Lgpio())
    sys.modules.pop("gpiozero.pins.lgpio", None)
    monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: {4: 0xC03111, 5: 0xC04170}[model])
    monkeypatch.setattr("gpiozero.pins.local.LocalPiFactory.pins", {})
    monkeypatch.setattr(pi, "PWM_CHIPS", folder / "pwm")
    return lgpio


def add_pwm_chip(folder, number, device, channel):
    """Returns the folder of a channel that an earlier process left exported and running."""
    path = folder / "pwm" / f"pwmchip{number}" / f"pwm{channel}"
    path.mkdir(parents=True)
    (folder / device).mkdir()
    (path.parent / "device").symlink_to(folder / device)
    for name, value in {"period": 20_000_000, "duty_cycle": 2_000_000, "enable": 0}.items():
        (path / name).write_text(f"{value}\n")
    return path


def become_a_jetson(monkeypatch, folder):
    become(monkeypatch, folder, "nvidia,p3768-0000+p3767-0005\0nvidia,tegra234\0")
    monkeypatch.setitem(sys.modules, "Jetson", SimpleNamespace(GPIO=(gpio := JetsonGpio())))
    return gpio
