"""What makes a card one board's own: its name, login and Wi-Fi. It travels as JSON, never as script."""

import base64
import hashlib
import re
import secrets
import uuid
import zoneinfo
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from passlib.hash import sha512_crypt

from deploy.agent.machine import ACCOUNT
from deploy.bundle.station import HOTSPOT_ADDRESS
from edge.errors import FileError, RipelineError, suggest
from edge.page.pin import PIN_FILE, new_pin

# Users and groups of a stock image, whose names a login cannot take.
_TAKEN = (
    f"{ACCOUNT} adm audio backup bin daemon disk games gpio i2c input list lp mail man netdev news nobody "
    "operator plugdev proxy render root spi ssh sshd staff sudo sync sys tty users video voice"
).split()
_READABLE = "abcdefghjkmnpqrstuvwxyz23456789"


@dataclass(frozen=True)
class Login:
    user: str
    keys: list[str]
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", self.user):
            raise RipelineError(f'"{self.user}" cannot be a user\'s name; use small letters, digits and -')
        if self.user in _TAKEN:
            raise RipelineError(f'the system already uses the name "{self.user}"; choose another --user')
        if not self.keys and not self.password:
            raise RipelineError("there is no default password; give --ssh-key FILE, or --ask-password")

    def orders(self) -> dict[str, Any]:
        hashed = sha512_crypt.hash(self.password) if self.password else ""
        return {"user": self.user, "keys": self.keys, "password_hash": hashed}


@dataclass(frozen=True)
class Wifi:
    name: str
    password: str = field(repr=False)  # empty: an open network
    country: str
    hotspot: bool = False

    def __post_init__(self) -> None:
        if not 1 <= len(self.name.encode()) <= 32:
            raise RipelineError(f'a Wi-Fi name has 1 to 32 bytes, and "{self.name}" has not; check it')
        if (self.password or self.hotspot) and not 8 <= len(self.password.encode()) <= 63:
            raise RipelineError("a Wi-Fi password has 8 to 63 characters; check it")
        if not re.fullmatch("[A-Z]{2}", self.country) or self.country == "UK":
            raise RipelineError("Wi-Fi stays off until it knows the country; give one such as --country GB")

    def orders(self) -> dict[str, Any]:
        return {"profile": self._profile(), "country": self.country, "hotspot": self.hotspot}

    def _profile(self) -> str:
        """For NetworkManager. The name goes as numbers and the password as its key: neither needs quoting."""
        name = self.name.encode()
        key = hashlib.pbkdf2_hmac("sha1", self.password.encode(), name, 4096, 32).hex()
        sections = {
            "connection": [
                *("id=ripeline", f"uuid={uuid.uuid4()}", "type=wifi"),
                *("autoconnect-priority=100", "autoconnect-retries=0"),
            ],
            "wifi": [f"ssid={''.join(f'{byte};' for byte in name)}", "powersave=2"],
            "wifi-security": ["key-mgmt=wpa-psk", f"psk={key}"] if self.password else [],
            "ipv4": ["method=auto"],
        }
        if self.hotspot:  # WPA2 on 2.4 GHz, which every Pi's radio can offer
            sections["wifi"] += ["mode=ap", "band=bg"]
            sections["wifi-security"] += ["proto=rsn;", "pairwise=ccmp;", "group=ccmp;", "pmf=1"]
            sections["ipv4"] = ["method=shared", f"address1={HOTSPOT_ADDRESS}/24"]
        return "\n".join("\n".join([f"[{title}]", *lines, ""]) for title, lines in sections.items() if lines)


@dataclass(frozen=True)
class Identity:
    """Whatever is None is left as the image, or Raspberry Pi Imager, has it."""

    hostname: str | None = None
    timezone: str | None = None
    login: Login | None = None
    wifi: Wifi | None = None
    pin: str = field(default_factory=new_pin, repr=False)

    def __post_init__(self) -> None:
        if self.hostname is not None and not re.fullmatch(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)", self.hostname):
            raise RipelineError(f'"{self.hostname}" cannot be a host name; use letters, digits and -')
        if self.timezone and (zones := zoneinfo.available_timezones()) and self.timezone not in zones:
            hint = suggest(self.timezone, zones)
            hint = hint if hint.endswith("?") else "give one such as Asia/Jakarta"
            raise RipelineError(f'there is no time zone "{self.timezone}"; {hint}')

    @property
    def hotspot(self) -> Wifi | None:
        return self.wifi if self.wifi and self.wifi.hotspot else None

    def orders(self) -> dict[str, Any]:
        return {
            "hostname": self.hostname,
            "timezone": self.timezone,
            "login": self.login and self.login.orders(),
            "wifi": self.wifi and self.wifi.orders(),
            "station": {"records": {PIN_FILE: f"{self.pin}\n"} if self.hotspot else {}},
        }


def new_wifi_password() -> str:
    """Easy to copy from a label: no 0 or o, no 1 or l."""
    return "-".join("".join(secrets.choice(_READABLE) for _ in range(4)) for _ in range(3))


def read_keys(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "PRIVATE KEY" in text or text.startswith("PuTTY"):
        raise FileError(path, "this is a private key, which must stay here; give the .pub file beside it")
    keys = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if not keys or not all(map(_is_public_key, keys)):
        raise FileError(path, "it is not a public key on one line; give one such as ~/.ssh/id_ed25519.pub")
    return keys


def _is_public_key(line: str) -> bool:
    """A whole key is a run of fields, each after its length, and the first repeats the key's kind."""
    try:
        kind, encoded, *_ = line.split()
        body, at = base64.b64decode(encoded, validate=True), 0
    except ValueError:
        return False
    while at < len(body):
        at += 4 + int.from_bytes(body[at : at + 4], "big")
    return at == len(body) and body[4:].startswith(kind.encode())
