import pytest

from tests.edge.lots.conftest import ramp  # noqa: F401
from tests.edge.page.phone import CHROMIUM, DRIVER, Phone


def _switched_on(*given):
    if not (CHROMIUM and DRIVER):
        pytest.skip("needs chromium and chromedriver")
    phone = Phone(*given)
    yield phone
    phone.browser.quit()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def phone(downloads):
    yield from _switched_on(downloads)


@pytest.fixture(scope="module")
def narrow_phone(downloads):
    yield from _switched_on(downloads, 320)
