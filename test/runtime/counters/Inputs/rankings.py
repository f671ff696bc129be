"""Fails unless each kernel xBetter is estimated cheaper than its xWorse."""

import json
import os
import subprocess
import sys
from pathlib import Path

TERMS = "vector scalar branch lds addressing vector-wait short-wait bandwidth"


def estimates(program: str, arch: str, weights: str) -> dict[str, int]:
    stats = Path(program + ".json")
    subprocess.check_call(
        ["wavecc-run", f"--arch={arch}", f"--stats={stats}", program],
        env={**os.environ, "WAVECC_SIM_WEIGHTS": weights},
    )
    kernels = json.loads(stats.read_text())["kernels"]
    return {kernel["name"]: kernel["estimated_cycles"] for kernel in kernels}


def main(program: str) -> None:
    changes = [f"{term}={by}" for term in TERMS.split() for by in (0.5, 2)]
    for arch in "gfx942", "gfx1100":
        runs = {each: estimates(program, arch, each) for each in changes}
        runs[""] = estimates(program, arch, "")
        assert runs[""] != runs["vector=2"] and len(runs[""]) == 10
        for weights, cycles in runs.items():
            for name, count in cycles.items():
                better = name.replace("Worse", "Better")
                # Two kernels tie if the same bytes bound them both.
                margin = 0 if weights else 1
                if name != better and count < cycles[better] + margin:
                    sys.exit(f"{name} wins on {arch} with {weights}: {cycles}")


if __name__ == "__main__":
    main(sys.argv[1])
