"""Passes its arguments to wavecc-run, and then says which clones ran."""

import json
import subprocess
import sys
import tempfile

with tempfile.NamedTemporaryFile("r") as stats:
    command = ["wavecc-run", f"--stats={stats.name}", *sys.argv[1:]]
    subprocess.run(command, check=True)
    for kernel in json.load(stats)["kernels"]:
        print(kernel["name"], kernel["variant"] or "original",
              kernel["launches"])
