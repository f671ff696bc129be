#!/usr/bin/env bash
# Stands in for Clang, and lists itself as the frontend. A device compile notes
# in the file `events` that it runs, then waits for up to $PATIENCE tenths of a
# second for a second one to join it.
if [ "$1" != -cc1 ]; then
  exec bash -o pipefail -c '{ clang "${@:2}" 2>&1 >&3 |
    sed "s|^ \"[^\"]*\" \"-cc1\"| \"$1\" \"-cc1\"|" >&2; } 3>&1' - "$0" "$@"
fi
if [[ " $* " == *" -fcuda-is-device "* ]]; then
  echo start >>events
  for ((tick = 0; tick < PATIENCE; ++tick)); do
    [ "$(grep -c start events)" -lt 2 ] || break
    sleep 0.1
  done
  echo end >>events
fi
exec clang "$@"
