"""A runtime that costs nothing to start. Its "model" is a word that says how to behave."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

release = Path(sys.argv[-1]).parent
behaviour = (release / "model.onnx").read_bytes().split()[0].decode()
verb = sys.argv[1] if len(sys.argv) > 2 else "self-test"

if verb == "self-test" and behaviour == "crashes":
    os.kill(os.getpid(), signal.SIGKILL)
if verb == "safe":
    print("made safe by", release.name)
if verb == "run":
    print("running", sys.argv[-1], flush=True)
    if (release / "first.sh").exists():
        subprocess.run(["sh", release / "first.sh"], check=True)
    if behaviour == "never-ready":
        sys.exit("Error: no camera was found")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.sendto(b"READY=1", os.environ["NOTIFY_SOCKET"].replace("@", "\0"))
    time.sleep(0.3 if behaviour == "dies" else 600)
    sys.exit("Error: the camera stopped")
