import pytest

from edge.model.figures import figure


@pytest.mark.parametrize(
    ("number", "written"),
    [
        (2341.7, "2342"),
        (100, "100"),
        (99.97, "100"),
        (-12.34, "-12.3"),
        (0.5, "0.5"),
        (1.234e-5, "0.0000123"),
        (0, "0"),
    ],
)
def test_a_figure_has_no_exponent(number, written):
    assert figure(number) == written
