"""A Raspberry Pi's pins: lgpio for levels, and the kernel's PWM driver for servos and dimming."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from gpiozero import Factory

from edge.errors import RipelineError
from edge.hardware.boards.gpiozero_pins import GpiozeroPins
from edge.hardware.boards.header import PI_5_PWM_CHANNELS, PI_PWM_CHANNELS, compatible

PWM_CHIPS = Path("/sys/class/pwm")
PI_5_HEADER_PWM = "1f00098000.pwm"  # its other block drives the fan
UDEV_WAIT_S = 3


class PiBoard(GpiozeroPins):
    def __init__(self) -> None:
        super().__init__(_lgpio_factory())

    def pwm(self, pin: int, hz: float, duty: float) -> Callable[[float], None]:
        channel, period_ns = _exported_channel(pin), round(1e9 / hz)

        def set_duty(share: float) -> None:
            (channel / "duty_cycle").write_text(str(round(share * period_ns)))

        # PWM outlives its process, so the channel may be in any state. A duty may never exceed the period.
        if int((channel / "duty_cycle").read_text()) > period_ns:
            set_duty(0)
        (channel / "period").write_text(str(period_ns))
        set_duty(duty)
        (channel / "enable").write_text("1")
        return set_duty

    def close(self) -> None:
        self._factory.close()


def _lgpio_factory() -> Factory:
    """Always lgpio: gpiozero's own search would settle quietly for a backend that a Pi 5 ignores."""
    try:
        import lgpio
        from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin
    except ImportError as error:
        raise RipelineError("lgpio is missing; run: sudo apt install python3-lgpio") from error

    class SteadyPin(LGPIOPin):
        def output_with_state(self, state: bool) -> None:
            """gpiozero claims the pin low and then raises it, which clicks an active-low relay."""
            lgpio.gpio_claim_output(self.factory._handle, self._number, int(state))

        def close(self) -> None:
            """gpiozero would make it a floating input."""

    factory = LGPIOFactory()
    factory.pin_class = SteadyPin
    return factory


def _exported_channel(pin: int) -> Path:
    pi_5 = "brcm,bcm2712" in compatible()
    number = (PI_5_PWM_CHANNELS if pi_5 else PI_PWM_CHANNELS)[pin]
    chips = [
        chip
        for chip in sorted(PWM_CHIPS.glob("pwmchip*"))  # their numbers differ between kernels
        if not pi_5 or (chip / "device").resolve().name == PI_5_HEADER_PWM
    ]
    if not chips:
        raise RipelineError("hardware PWM is off; add its overlay to config.txt (docs/wiring.md) and reboot")
    channel = chips[0] / f"pwm{number}"
    if not channel.exists():
        (chips[0] / "export").write_text(str(number))
    deadline = time.monotonic() + UDEV_WAIT_S  # udev hands the new files to the gpio group a moment later
    while not os.access(channel / "enable", os.W_OK) and time.monotonic() < deadline:
        time.sleep(0.02)
    return channel
