"""The label for a station with a hotspot: all that an operator needs to reach its page."""

import segno
from jinja2 import Template
from segno.helpers import make_wifi

from deploy.bundle.station import HOTSPOT_ADDRESS
from deploy.cards.identity import Wifi
from deploy.shipped import template
from edge.page.pin import spaced


def label(hotspot: Wifi, port: int, pin: str, hostname: str | None) -> str:
    address = f"http://{HOTSPOT_ADDRESS}" + ("" if port == 80 else f":{port}")
    return Template(template("label.html"), autoescape=True).render(
        title=hostname or hotspot.name,
        wifi=hotspot,
        address=address,
        pin=spaced(pin),
        join_code=make_wifi(hotspot.name, hotspot.password, "WPA").svg_data_uri(scale=4),
        open_code=segno.make_qr(address).svg_data_uri(scale=4),
    )
