#!/bin/sh
sed -i 's| systemd\.[^ ]*||g' "$(dirname "$0")/cmdline.txt"
rm -f "$0"
exit 0
