"""A real sshd on loopback, with keys and settings of its own. Each of its host aliases is a scratch board."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest


class Sshd:
    def __init__(self, folder):
        program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        if not program or not shutil.which("ssh"):
            pytest.skip("OpenSSH's server and client are not installed")
        self.folder, self.config, self.port = folder, folder / "ssh_config", free_port()
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/user.pub
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            KexAlgorithms curve25519-sha256
            StrictModes no
            PermitUserRC no
            PidFile none
            SetEnv HOME={folder}
            AcceptEnv BOARD
            ForceCommand echo Welcome; eval '"${{BOARD:?}}"'"/usr/bin/$SSH_ORIGINAL_COMMAND"
            """)
        (folder / "log").touch()
        command = [program, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
        # In its own mount namespace, root's sshd gets the /run/sshd that it insists on, and a small disk.
        private = os.geteuid() == 0 and not subprocess.run(["unshare", "--mount", "true"]).returncode
        if private:
            (folder / "small").mkdir()
            mounts = 'mount -t tmpfs none /run && mkdir /run/sshd && mount -t tmpfs -o size=64m none "$0"'
            command = ["unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', folder / "small", *command]
        self._process = subprocess.Popen(command)
        self.small_disk = folder / "small" if private else None
        self.config.write_text("")
        self._wait()

    def add(self, name, root, **settings):
        settings = {
            "HostName": "127.0.0.1",
            "Port": self.port,
            "User": getpass.getuser(),
            "IdentityFile": self.folder / "user",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.folder / "known_hosts",
            "GlobalKnownHostsFile": os.devnull,
            "SetEnv": f'"BOARD={root}"',
        } | settings
        lines = [f"Host {name}", *(f"  {key} {value}" for key, value in settings.items()), ""]
        self.config.write_text("\n".join(lines) + self.config.read_text())  # the first value found wins

    def _log(self):
        return (self.folder / "log").read_text()

    def from_outside(self, path):
        """A path on the small disk, as this process can reach it."""
        return type(path)(f"/proc/{self._process.pid}/root{path}")

    def close(self):
        self._process.terminate()
        self._process.wait()

    def _wait(self):
        while "listening" not in self._log():
            if self._process.poll() is not None:
                pytest.skip("sshd cannot start here; as root it needs /run/sshd")
            time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
