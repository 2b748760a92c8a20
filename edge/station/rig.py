"""The parts that both kinds of station are made of."""

from dataclasses import dataclass

from edge.hardware.clock import Clock
from edge.hardware.outputs import Outputs
from edge.model.grader import Grader
from edge.records.recorder import Recorder
from edge.station.calibration import Calibration, Correction
from edge.station.config import Station
from edge.station.eye import Eye
from edge.station.live import Live
from edge.station.publisher import Publisher
from edge.station.supervisor import Supervisor


@dataclass(frozen=True)
class Rig:
    station: Station
    grader: Grader
    clock: Clock
    outputs: Outputs
    recorder: Recorder
    publisher: Publisher
    live: Live
    supervisor: Supervisor
    eye: Eye | None
    calibration: Calibration
    correction: Correction

    @property
    def waits_for_camera(self) -> bool:
        """One that is missing at the start ends the run, unless there is somewhere to keep saying so."""
        return bool(self.station.page or self.station.display)
