"""Passes its arguments to wavecc-run, and then says which kernels ran."""

import json
import subprocess
import sys
import tempfile

with tempfile.NamedTemporaryFile("r") as stats:
    command = ["wavecc-run", f"--stats={stats.name}", *sys.argv[1:]]
    subprocess.run(command, check=True)
    counts: dict[str, list[int]] = {}
    for kernel in json.load(stats)["kernels"]:
        pair = counts.setdefault(kernel["name"], [0, 0])
        pair[bool(kernel["variant"])] += kernel["launches"]
lines = "".join(
    f"{name} ran {originals} original, {clones} clone\n"
    for name, (originals, clones) in counts.items()
)
subprocess.run(
    ["llvm-cxxfilt", "--no-params"], input=lines, text=True, check=True
)
