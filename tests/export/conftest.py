import pytest

from tests.export.finders.colour_detector import colour_detector


@pytest.fixture(scope="session")
def detector(tmp_path_factory):
    path = tmp_path_factory.mktemp("detector") / "detector.onnx"
    path.write_bytes(colour_detector())
    return path
