import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import pytest
from click.testing import CliRunner
from hypothesis import settings

from edge.cli import main
from edge.simulation.drawing import draw_photos

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The public data sets, which are not part of the repository."""
    folder = Path(os.environ.get("RIPELINE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set RIPELINE_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Drawn fruit in ripe/, turning/ and unripe/. Shared by all tests: copy before changing."""
    folder = tmp_path_factory.mktemp("photos")
    draw_photos(folder, per_class=16)
    return folder


@pytest.fixture(scope="session")
def model(photos, tmp_path_factory):
    """A `handcrafted` model of the drawn fruit."""
    from export.jobs.train import train

    path = tmp_path_factory.mktemp("model") / "model.onnx"
    train(photos, path, "handcrafted")
    return path


@pytest.fixture(scope="session")
def blemish_model(tmp_path_factory):
    """A `handcrafted` model of a few sound drawn fruit, and of some spotted ones that test it."""
    from export.datasets.dataset import Layout
    from export.jobs.train import train
    from tests.fakes.spotted import draw_spotted

    folder = tmp_path_factory.mktemp("blemishes")
    draw_photos(folder / "photos", per_class=6)
    draw_spotted(folder / "photos" / "blemished", 4)
    return train(folder / "photos", folder / "model.onnx", "handcrafted", Layout(blemishes=True)).model


@pytest.fixture
def ripeline():
    """Runs the command. A traceback fails the test."""
    return lambda *words, **options: CliRunner().invoke(
        main, [*map(str, words)], catch_exceptions=False, **options
    )


@pytest.fixture
def refusal(ripeline):
    """Runs a command that must fail, and returns its one line of explanation."""

    def run(*words):
        result = ripeline(*words)
        assert result.exit_code == 1, result.output
        last = result.stderr.splitlines()[-1]
        assert last.startswith("Error: ")
        return last

    return run


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    """A folder with random weights in the shapes of MobileNetV3-Small, so that no test needs the hub."""
    from tests.export.features.random_mobilenet import write_random_weights

    folder = tmp_path_factory.mktemp("weights")
    write_random_weights(folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def finding_model(photos, tmp_path_factory):
    """A grader of the drawn fruit, in one file with a finder that knows them by their colours and size."""
    from export.jobs.train import train
    from tests.export.finders.colour_detector import colour_detector

    folder = tmp_path_factory.mktemp("finding")
    (folder / "detector.onnx").write_bytes(colour_detector((320, 128), multiple=4))
    return train(photos, folder / "model.onnx", "handcrafted", finder_from=folder / "detector.onnx").model
