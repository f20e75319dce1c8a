#!/bin/sh
# What `make run` does without a display: print the page's address, and keep a host there.
set -eu
berth=$1

url=$("$berth" web --print)
port=${url#*://*:}
port=${port%%/*}
echo "
  $url

From another machine, forward the port first: ssh -L $port:127.0.0.1:$port THIS-MACHINE"

# A host with no program and no client leaves after a minute.
echo "Press Ctrl+C to leave. Terminals go on running."
trap 'exit 0' INT
while sleep 30 && "$berth" ls >/dev/null; do :; done
