"""What systemd does for a Type=notify unit with Restart=always, in a scratch root.

Usage: systemd.py ROOT restart|stop
"""

import contextlib
import os
import select
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

root, verb = Path(sys.argv[1]), sys.argv[2]
run = root / "run"
unit = (root / "etc/systemd/system/ripeline.service").read_text().splitlines()


def launch(key, **env):
    words = next(line for line in unit if line.startswith(f"{key}=")).partition("=")[2].split()
    words = [f"{root}{word}" if word.startswith("/") else word for word in words]
    return subprocess.Popen(words, env=os.environ | env | {"RIPELINE_ROOT": str(root)})


def show(state, pid=0):
    (run / "state.new").write_text(f"MainPID={pid}\nActiveState={state}\n")
    (run / "state.new").replace(run / "state")


def supervise(tell):
    notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    notices.bind(f"\0ripeline-test-{os.getpid()}")
    stopping = []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    while not stopping and run.exists():
        station = launch("ExecStart", NOTIFY_SOCKET=f"@ripeline-test-{os.getpid()}")
        while station.poll() is None and not stopping:
            if select.select([notices], [], [], 0.02)[0] and b"READY=1" in notices.recv(4096):
                show("active", station.pid)
                tell(b"0")
        station.terminate()
        station.wait()
        show("activating")
        launch("ExecStopPost").wait()
        tell(b"1")
        for _ in range(150):  # RestartSec
            time.sleep(0 if stopping else 0.02)
    show("inactive")
    (run / "supervisor").unlink()


with contextlib.suppress(OSError):
    os.kill(int((run / "supervisor").read_text()), signal.SIGTERM)
    while (run / "supervisor").exists():
        time.sleep(0.02)

if verb == "restart":
    result, result_end = os.pipe()
    if pid := os.fork():
        (run / "supervisor").write_text(str(pid))
        os.close(result_end)
        sys.exit(int(os.read(result, 1) or 1))
    os.setsid()
    journal = os.open(run / "journal", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (0, 1, 2):
        os.dup2(journal, stream)
    supervise(lambda status: os.write(result_end, status))
