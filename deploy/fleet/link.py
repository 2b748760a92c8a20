"""A conversation with a board's agent, through the OpenSSH client and so under the user's own settings."""

import shlex
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deploy import shipped
from deploy.agent.machine import ACCOUNT, last_line
from deploy.agent.wire import GREETING, Wire
from deploy.fleet.hosts import Host
from edge.errors import RipelineError

# The agent is sent each time and runs from memory, so it always matches this end and needs no free disk.
# A password that sudo did not ask for is passed over.
_BOOTSTRAP = """\
import os, runpy, sys
size = next(line for line in sys.stdin.buffer if line.startswith(b"agent ")).split()[1]
agent = os.memfd_create("agent")
os.write(agent, sys.stdin.buffer.read(int(size)))
runpy.run_path(f"/proc/self/fd/{agent}", run_name="__main__")
"""

_ADVICE = {
    "HOST IDENTIFICATION HAS CHANGED": (
        "its host key has changed; if you reflashed it, run `ssh-keygen -R` with its name, and try again"
    ),
    "Host key verification failed": "its host key is not known yet; `ssh` to it once, or add --trust-new",
    "Permission denied (": "it refuses your SSH key; check the user's name, or run `ssh-copy-id` to it",
    f"unknown user {ACCOUNT}": "Ripeline is not set up on it; push with --setup",
    f"unknown user: {ACCOUNT}": "Ripeline is not set up on it; push with --setup",
    "incorrect password": "sudo refused the password; check it",
    "password is required": "sudo wants a password; push with --setup --ask-password",
    "not in the sudoers": "that user may not use sudo; connect as one who may",
}


class ConnectionLostError(RipelineError):
    pass


@dataclass(frozen=True)
class Ssh:
    config: Path | None = None
    identity: Path | None = None
    trust_new: bool = False
    sudo_password: str | None = field(default=None, repr=False)

    def command(self, host: Host) -> list[str]:
        if not shutil.which("ssh"):
            raise RipelineError("this computer has no `ssh`; install the OpenSSH client")
        options = {
            "BatchMode": "yes",
            "StrictHostKeyChecking": "accept-new" if self.trust_new else "yes",
            "ConnectTimeout": 15,
            "ServerAliveInterval": 10,
        }
        flags = {"-F": self.config, "-i": self.identity, "-l": host.user, "-p": host.port}
        return [
            *("ssh", "-T", *(f"-o{name}={value}" for name, value in options.items())),
            *(word for flag, value in flags.items() if value for word in (flag, str(value))),
            *("--", host.name),
        ]


class Link:
    def __init__(self, wire: Wire) -> None:
        self.wire = wire

    def ask(self, do: str, content: Iterable[bytes] = (), **arguments: Any) -> Any:
        self.wire.send({"do": do, **arguments}, content)
        return _checked(self.wire.receive())["result"]

    def stream(self, do: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        """Each message before the result. The caller reads the bytes that follow it from `wire`."""
        self.wire.send({"do": do, **arguments})
        while "result" not in (message := _checked(self.wire.receive())):
            yield message


@contextmanager
def connect(host: Host, ssh: Ssh, as_root: bool = False) -> Iterator[Link]:
    password = f"{ssh.sudo_password}\n" if as_root and ssh.sudo_password else ""
    sudo = ["sudo", *(["-S", "-p", ""] if password else ["-n"]), *([] if as_root else ["-u", ACCOUNT])]
    command = [*ssh.command(host), shlex.join([*sudo, "/usr/bin/python3", "-I", "-c", _BOOTSTRAP, "serve"])]
    agent = shipped.agent(zipfile.ZIP_DEFLATED)
    with tempfile.TemporaryFile() as errors:
        client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        assert client.stdin
        assert client.stdout
        greeted = False
        try:
            client.stdin.write(f"{password}agent {len(agent)}\n".encode() + agent)
            client.stdin.flush()
            greeted = any(line.endswith(GREETING) for line in client.stdout)  # a login may print things first
            if not greeted:
                raise EOFError
            yield Link(Wire(client.stdout, client.stdin))
        except (EOFError, BrokenPipeError) as error:
            _hang_up(client)
            errors.seek(0)
            raise _explain(errors.read().decode(errors="replace"), greeted) from error
        finally:
            _hang_up(client)


def _hang_up(client: "subprocess.Popen[bytes]") -> None:
    for pipe in filter(None, (client.stdin, client.stdout)):
        with suppress(OSError):
            pipe.close()
    try:
        client.wait(10)
    except subprocess.TimeoutExpired:
        client.kill()


def _explain(said: str, greeted: bool) -> RipelineError:
    if greeted:
        cause = f" ({last_line(said)})" if said.strip() else ""
        return ConnectionLostError(f"the connection was lost{cause}; run this again")
    advice = next((advice for sign, advice in _ADVICE.items() if sign in said), None)
    return RipelineError(advice or f"it cannot be reached ({last_line(said).removeprefix('ssh: ')})")


def _checked(message: dict[str, Any]) -> dict[str, Any]:
    if "error" in message:
        raise RipelineError(message["error"])
    return message
