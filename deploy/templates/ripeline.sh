#!/bin/sh
# The installed release's `ripeline` command, run as the account that owns the records.
exec sudo -u ripeline /usr/bin/python3 -I /opt/ripeline/agent.pyz ripeline "$@"
