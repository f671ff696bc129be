#!/usr/bin/env bash
# fake-sdk.sh FOLDER SDK MAJOR MINOR [RUNTIME_VERSION]
# Makes an SDK that claims a HIP version, with the device libraries of SDK.
set -euo pipefail
mkdir -p "$1/include/hip" "$1/amdgcn/bitcode" "$1/lib"
printf '#define HIP_VERSION_%s\n' "MAJOR $3" "MINOR $4" "PATCH 7" \
  'GITHASH "abc123"' >"$1/include/hip/hip_version.h"
ln -s "$2"/amdgcn/bitcode/* "$1/amdgcn/bitcode"
if [ $# -gt 4 ]; then
  touch "$1/lib/libamdhip64.so.$5"
  ln -s "libamdhip64.so.$5" "$1/lib/libamdhip64.so"
fi
