"""Raspberry Pi camera modules, through picamera2."""

from collections.abc import Generator

from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.cameras.settings import CameraSettings

WAIT_S = 2.0  # without a limit, a loose cable hangs the capture for ever


def picamera_frames(settings: CameraSettings) -> Generator[Frame, None, None]:
    try:
        import picamera2
    except ImportError as error:
        raise RipelineError("picamera2 is missing; run: sudo apt install python3-picamera2") from error
    try:
        camera = picamera2.Picamera2()
    except (RuntimeError, IndexError) as error:
        raise RipelineError("no camera module was found; check its ribbon cable") from error
    try:
        main = {"size": (settings.width, settings.height), "format": "BGR888"}  # R, G, B in memory
        controls = {"FrameDurationLimits": (round(1e6 / settings.fps),) * 2}
        camera.configure(camera.create_video_configuration(main=main, buffer_count=4, controls=controls))
        camera.start()
        while True:
            with camera.captured_request(wait=WAIT_S) as request:
                rgb, metadata = request.make_array("main"), request.get_metadata()
            yield Frame(rgb, metadata["SensorTimestamp"] / 1e9 - metadata["ExposureTime"] / 2e6)
    except picamera2.TimeoutError as error:
        camera.cancel_all_and_flush()
        raise RipelineError("the camera module gives no frames; check its ribbon cable") from error
    finally:
        camera.stop()
        camera.close()
