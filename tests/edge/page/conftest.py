from tests.edge.lots.conftest import ramp  # noqa: F401
