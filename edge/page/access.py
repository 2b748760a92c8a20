"""Who may see and change things: those who have the PIN, on this station's own page."""

import hmac
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from flask import Response, request
from werkzeug.exceptions import TooManyRequests, Unauthorized

from edge.page.pin import as_typed, station_pin, write_secret

KEY_FILE = "page.key"
SIGNED_OUT_FILE = ".signed-out"
SIGNED_IN_S = 30 * 86_400
GUESS_WINDOW_S = 60
GUESSES_EACH = 5
GUESSES_IN_ALL = 20  # a visitor can take a new address at will

NEEDS_PIN = "this needs the station's PIN, which is on its label; `ripeline pin` shows it too"
WRONG_PIN = "that is not the PIN"
TOO_MANY_GUESSES = "too many wrong PINs; wait a minute and try again"


class Access:
    def __init__(self, records: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._records, self._clock = records, clock
        key_file = records / KEY_FILE
        if not key_file.exists():
            write_secret(key_file, secrets.token_hex(32))
        self._key = key_file.read_bytes()
        # Cookies ignore the port, and one machine may run two stations.
        self._cookie = f"ripeline-{self._signature('name')[:8]}"
        signed_out = records / SIGNED_OUT_FILE
        self._signed_out = set(signed_out.read_text(errors="replace").split() if signed_out.exists() else ())
        self._wrong: deque[tuple[float, str | None]] = deque()
        self._one_guess = threading.Lock()

    def signed_in(self) -> bool:
        return self._visit() is not None

    def require(self) -> None:
        """A browser shows its cookie, and a program sends `Authorization: Bearer PIN`."""
        if self.signed_in():
            return
        if not (request.authorization and request.authorization.token):
            raise Unauthorized(NEEDS_PIN)
        self.check(request.authorization.token)

    def check(self, guess: str) -> None:
        with self._one_guess:
            while self._wrong and self._wrong[0][0] < self._clock() - GUESS_WINDOW_S:
                self._wrong.popleft()
            theirs = sum(address == request.remote_addr for _, address in self._wrong)
            if theirs >= GUESSES_EACH or len(self._wrong) >= GUESSES_IN_ALL:
                raise TooManyRequests(TOO_MANY_GUESSES, retry_after=GUESS_WINDOW_S)
            if not _same(as_typed(guess), station_pin(self._records)):
                self._wrong.append((self._clock(), request.remote_addr))
                raise Unauthorized(WRONG_PIN)

    def sign_in(self, response: Response) -> None:
        response.set_cookie(
            self._cookie, self._pass(secrets.token_hex(8)), SIGNED_IN_S, httponly=True, samesite="Lax"
        )

    def sign_out(self, response: Response) -> None:
        """Any copy of its cookie stops working too."""
        if visit := self._visit():
            self._signed_out.add(visit)
            with (self._records / SIGNED_OUT_FILE).open("a") as file:
                file.write(f"{visit}\n")
        response.delete_cookie(self._cookie)

    def _visit(self) -> str | None:
        """Names the sign-in that this request's cookie comes from, if that still holds."""
        cookie = request.cookies.get(self._cookie, "")
        visit = cookie.partition(".")[0]
        return visit if _same(cookie, self._pass(visit)) and visit not in self._signed_out else None

    def _pass(self, visit: str) -> str:
        """It holds no date, since a board's may be years out. A new PIN voids it."""
        return f"{visit}.{self._signature(f'{station_pin(self._records)} {visit}')}"

    def _signature(self, text: str) -> str:
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), right.encode())
