"""A board's files and programs, all under one root folder so that a scratch folder can stand in."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from edge.errors import RipelineError

ACCOUNT = "ripeline"  # runs the station, and owns its releases and records
HOME = "/opt/ripeline"
STATE = "/var/lib/ripeline"
RECORDS = f"{STATE}/records"
BOOT = "/boot/firmware"


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, absolute: str) -> Path:
        return self.root / absolute.lstrip("/")

    def program(self, name: str) -> str:
        folders = os.pathsep.join(str(self.path(each)) for each in ("usr/bin", "usr/sbin", "bin", "sbin"))
        if found := shutil.which(str(self.path(name)) if "/" in name else name, path=folders):
            return found
        raise RipelineError(f"the board has no `{name}`; start from a stock system image")

    def run(self, name: str, *arguments: str | Path, env: dict[str, str] | None = None) -> str:
        """Returns what the program printed. If it fails, its last words are the error."""
        done = subprocess.run(
            [self.program(name), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | (env or {}),
            cwd=self.root,
        )
        if done.returncode:
            raise ProgramError(name, last_line(done.stderr or done.stdout) or f"status {done.returncode}")
        return done.stdout

    def account(self, name_or_uid: str) -> tuple[str, int, int, Path]:
        """Name, user id, group id and home."""
        for line in self.path("/etc/passwd").read_text().splitlines():
            name, _, uid, gid, _, home, _ = line.split(":")
            if name_or_uid in (name, uid):
                return name, int(uid), int(gid), self.path(home)
        raise RipelineError(f"the board has no user {name_or_uid}")

    def hand_over(self, folder: Path, user: str) -> None:
        _, uid, gid, _ = self.account(user)
        for path in (folder, *folder.rglob("*")):
            with suppress(FileNotFoundError):  # a running station removes files
                os.lchown(path, uid, gid)


class ProgramError(RipelineError):
    def __init__(self, program: str, cause: str) -> None:
        super().__init__(f"`{program}` failed: {cause}")
        self.cause = cause


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()


def flush(*paths: Path) -> None:
    """Make files, or the names in folders, outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
