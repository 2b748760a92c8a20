"""Runs Python, and kills it outright just before it does something that matches ROOT/cut.

Usage: cut.py PATTERN -I (-c CODE | FILE) ARGUMENT...
"""

import os
import re
import runpy
import signal
import sys

pattern, _, *sys.argv = sys.argv[1:]


def cut(event, arguments):
    if event in ("open", "os.rename", "subprocess.Popen") and re.search(pattern, f"{event} {arguments}"):
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(cut)
if sys.argv[0] == "-c":
    exec(sys.argv.pop(1))
else:
    runpy.run_path(sys.argv[0], run_name="__main__")
