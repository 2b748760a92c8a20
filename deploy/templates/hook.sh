#!/bin/sh
# Run by firstrun.sh or cloud-init, early in the boot. It leaves the real work to a unit.
set -e
here=$(dirname "$0")
units=$here/../../../etc/systemd/system
unit=ripeline-first-boot.service

[ -e "$here/first-boot.json" ] || exit 0
mkdir -p "$units/multi-user.target.wants"
install -m 644 "$here/$unit" "$units/$unit"
ln -sf "../$unit" "$units/multi-user.target.wants/$unit"
sync "$units/$unit" "$units" "$units/multi-user.target.wants"
[ "$1" != --start ] || systemctl start --no-block "$unit"
