"""Small stand-ins for what is downloaded in real life: wheels, Debian packages and a system image."""

import io
import struct
import subprocess
import zipfile
from contextlib import closing

from deploy.bundle.file import write_bundle
from edge.records.database import connect, crop_path

BELT = """
mode = "belt"
model = "my model's $file.onnx"
records = "C:/Users/ana/records"  # a note of Ana's

[camera]
source = "usb"

[belt]
direction = "right"
mm_per_px = 0.5
speed_mm_s = 550

[[lights]]
pin = 23

[[gates]]
pin = 17
active = "low"
takes = ["ripe"]
distance_mm = 400
pulse_ms = 40
"""

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43
BOOT_OFFSET = 1 << 20
CMDLINE = "console=tty1 root=PARTUUID=0a1b2c3d-02 rootwait"
BOOKWORM = {"cmdline.txt": f"{CMDLINE} init=/usr/lib/raspberrypi-sys-mods/firstboot\n"}
TRIXIE = {"cmdline.txt": f"{CMDLINE} resize\n", "user-data": "#cloud-config\n# hostname: raspberrypi\n"}
CONFIG = {"config.txt": "dtparam=audio=on\n[pi5]\ndtoverlay=nospi10\n"}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def wheel(name, version="1.0", payload=b""):
    about = f"{name}-{version}.dist-info"
    return zipped(
        {
            f"{name}/__init__.py": "",
            f"{name}/payload": payload,
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
    )


def deb(folder, name, version="1.0", arch="arm64", **fields):
    tree = folder / f"tree-{name}-{version}"
    (tree / "DEBIAN").mkdir(parents=True)
    (tree / "usr/share" / name).mkdir(parents=True)
    fields = {"Package": name, "Version": version, "Architecture": arch, "Maintainer": "T", **fields}
    (tree / "DEBIAN/control").write_text(
        "".join(f"{k}: {v}\n" for k, v in fields.items()) + "Description: x\n"
    )
    path = folder / f"{name}_{version}_{arch}.deb"
    subprocess.run(
        ["dpkg-deb", "-Zgzip", "--root-owner-group", "-b", tree, path], check=True, capture_output=True
    )
    return path


def rebundle(bundle, path, members=(), **about):
    """A copy of a bundle with some members or facts replaced."""
    manifest = bundle.manifest
    facts = {key: value for key, value in vars(manifest).items() if key != "files"} | about
    write_bundle(path, {name: bundle.read(name) for name in manifest.files} | dict(members), **facts)
    return type(bundle)(path)


def system_image(path, files, boot_mb=12):
    """A FAT partition that holds `files`, then a root partition with a mark at its very end."""
    boot, first = boot_mb * 2048, BOOT_OFFSET // 512
    with path.open("wb") as image:
        image.seek(446)
        image.write(
            struct.pack("<4xB3xII4xB3xII32x", 0x0C, first, boot, 0x83, first + boot, 4096) + b"\x55\xaa"
        )
        image.seek((first + boot + 4096) * 512 - 6)
        image.write(b"rootfs")
    drive = ["-i", f"{path}@@{BOOT_OFFSET}"]
    subprocess.run(["mformat", *drive, "-T", str(boot), "-h", "64", "-s", "32", "-v", "bootfs"], check=True)
    for name, text in (CONFIG | files).items():
        subprocess.run(["mcopy", *drive, "-", f"::/{name}"], input=text.encode(), check=True)
    return path


def copy_out(image, folder):
    """All of an image's boot partition, as a board would mount it."""
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        ["mcopy", "-sn", "-i", f"{image.name}@@{BOOT_OFFSET}", "::*", folder], cwd=image.parent, check=True
    )
    return folder


def make_records(folder, fruit, label="ripe"):
    """Adds that many fruit, each with a photo."""
    with closing(connect(folder, create=True)) as database, database:
        run = database.execute("INSERT INTO run (started, model) VALUES (0, 'model')").lastrowid
        for _ in range(fruit):
            number = database.execute(
                "INSERT INTO fruit (run, time, label, confidence, status, probabilities, views, touching,"
                " outcome) VALUES (?, 0, ?, 1, 'ok', '{}', 1, 0, 'passed')",
                (run, label),
            ).lastrowid
            crop_path(folder, number).parent.mkdir(parents=True, exist_ok=True)
            crop_path(folder, number).write_text(f"{label} {number}")
