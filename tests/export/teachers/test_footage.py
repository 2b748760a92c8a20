import pytest

from edge.errors import FileError
from edge.simulation.belt import DrawnBelt
from export.teachers.footage import MOST_FRAMES, stills_from


def test_frames_are_spread_over_the_whole_video(tmp_path):
    belt = DrawnBelt(2, speed_mm_s=10, size_px=(64, 32))
    belt.film(tmp_path / "line.mp4")
    seconds = [float(still.name.split()[2]) for still in stills_from([tmp_path])]
    assert len(seconds) == MOST_FRAMES
    assert (seconds[0], seconds[-1]) == (0, pytest.approx(belt.moments()[-1], abs=0.4))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.mp4", "no such video"), ("cut.mp4", "not a video"), ("empty", "no photos or videos")],
)
def test_scenes_that_cannot_be_read_are_named(tmp_path, name, cause):
    (tmp_path / "cut.mp4").write_text("half a download")
    (tmp_path / "empty").mkdir()
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        stills_from([tmp_path / name])
