"""A board in a scratch folder. The agent is real; the programs that would change a real machine are not."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from deploy.agent.machine import Machine
from deploy.agent.service import Service

STAND_INS = Path(__file__).with_name("stand_ins")
PYTHON = shlex.quote(sys.executable)

_ONLY_LOGGED = ("hostnamectl", "nmcli", "raspi-config", "timedatectl", "udevadm")
_PROGRAMS = {
    "systemctl": f"""
        case $1 in
            show) cat "$root/run/state" ;;
            restart) exec {PYTHON} -IS {shlex.quote(str(STAND_INS / "systemd.py"))} "$root" restart ;;
        esac""",
    "journalctl": 'tail -n 20 "$root/run/journal"',
    "dpkg-query": 'grep -qx "$3" "$root/run/packages" && printf installed',
    "ssh-keygen": "echo 256 SHA256:fingerprint",
    "systemd-sysusers": """
        grep -q ^ripeline: "$root/etc/passwd" ||
            echo "ripeline:x:$(id -u):$(id -g)::/var/lib/ripeline:/bin/false" >> "$root/etc/passwd" """,
    "../lib/userconf-pi/userconf": r"""
        sed -i "s|^pi:\(.*\)/home/pi|$1:\1/home/$1|" "$root/etc/passwd"
        printf %s "$2" > "$root/run/password" """,
    # With run/sudo-password, it wants that password for all that /etc/sudoers.d/ripeline does not allow.
    "sudo": r"""
        case "$*" in
            "-n -u ripeline "*)
                grep -q ^ripeline: "$root/etc/passwd" || { echo "sudo: unknown user ripeline" >&2; exit 1; }
                shift 3 ;;
            "-n systemctl "* | "-n journalctl "*)
                shift
                grep -qxF "ripeline ALL=(root) NOPASSWD: /usr/bin/$*" "$root/etc/sudoers.d/ripeline" ||
                    exit 1 ;;
            "-n "*)
                [ ! -e "$root/run/sudo-password" ] || { echo "sudo: a password is required" >&2; exit 1; }
                shift ;;
            "-S -p  "*)
                if [ -e "$root/run/sudo-password" ]; then
                    IFS= read -r typed
                    [ "$typed" = "$(cat "$root/run/sudo-password")" ] ||
                        { echo "sudo: 3 incorrect password attempts" >&2; exit 1; }
                fi
                shift 3 ;;
        esac
        program=$root/usr/bin/${1##*/}
        shift
        RIPELINE_ROOT=$root exec "$program" "$@" """,
    "python3.11": f"""
        case "$*" in
            *serve | *first-boot)
                [ ! -e "$root/cut" ] ||
                    exec {PYTHON} -IS {shlex.quote(str(STAND_INS / "cut.py"))} "$(cat "$root/cut")" "$@" ;;
        esac
        # The agent must get by without this machine's libraries.
        [ "$1" != -I ] || exec {PYTHON} -S "$@"
        exec {PYTHON} "$@" """,
}


class ScratchBoard:
    def __init__(self, root, kind="pi"):
        self.root, self.machine = root, Machine(root)
        for folder in ("usr/lib/aarch64-linux-gnu", "usr/lib/userconf-pi", "boot/firmware", "usr/bin", "run"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        self.write("etc/rpi-issue" if kind == "pi" else "etc/nv_tegra_release", "")
        self.write("etc/passwd", f"pi:x:{os.getuid()}:{os.getgid()}::/home/pi:/bin/bash\n")
        self.write("etc/hosts", "127.0.0.1\tlocalhost\n127.0.1.1\traspberrypi\n")
        self.write("boot/firmware/config.txt", "dtparam=audio=on\n[pi5]\ndtoverlay=nospi10\n")
        self.write("run/state", "MainPID=0\nActiveState=inactive\n")
        self.write("run/packages", "python3-lgpio\n")
        self.write("run/journal", "")
        for name, body in (dict.fromkeys(_ONLY_LOGGED, "") | _PROGRAMS).items():
            self.add_program(name, body)
        (root / "usr/bin/python3").symlink_to("python3.11")

    def add_program(self, name, body):
        quiet = name in ("python3.11", "sudo")
        log = "" if quiet else 'echo "${0##*/} $*" >> "$root/run/calls"'
        up = "../../.." if name.startswith("..") else "../.."
        self.write(f"usr/bin/{name}", f'#!/bin/sh\nroot=$(cd "${{0%/*}}/{up}" && pwd)\n{log}\n{body}\n')
        (self.root / "usr/bin" / name).chmod(0o755)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def read(self, name):
        return (self.root / name).read_text()

    @property
    def records(self):
        return self.root / "var/lib/ripeline/records"

    @property
    def running(self):
        return Service(self.machine).running()

    def systemd(self, verb):
        return subprocess.run([sys.executable, "-IS", STAND_INS / "systemd.py", self.root, verb]).returncode

    def reboot(self):
        """Returns the release that comes up."""
        self.systemd("restart")
        return self.running

    def power_off(self):
        if (self.root / "run/supervisor").exists():
            self.systemd("stop")
