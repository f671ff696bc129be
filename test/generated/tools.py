"""Builds a file of kernels for the host and the device, and runs both."""

import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from kernel import Kernel

INPUTS = Path(__file__).resolve().parent / "Inputs"
COMMON = ["-std=c++20", "-w", "-ffp-contract=off", "-shared", "-fPIC",
          "-I", str(INPUTS)]
# Undefined behaviour is the generator's failure, not a compiler's.
HOST = ["clang++-22", "-x", "c++", "-O0", "-fuse-ld=lld",
        "-fsanitize=undefined", "-fsanitize-trap=all",
        "-I", str(INPUTS / "host")]
DEVICE = ["wavecc", "-O3", "-fno-caret-diagnostics"]
WAVECC = ["-fverify-intermediate-code", "-Rpass=wavecc"]
REMARK = re.compile(r"(?m)\[-Rpass=wavecc-(.*)\]$")
SECONDS = 600
RIGHT = "right"


def write_source(path: Path, kernels: list[Kernel]) -> None:
    texts = [kernel.text() for kernel in kernels]
    path.write_text("\n".join(['#include "Kernels.h"\n', *texts]))


def summary(result: subprocess.CompletedProcess[str]) -> str:
    said = [line for line in result.stderr.splitlines()
            if "remark: " not in line and not line.startswith("In file")]
    return f"status {result.returncode}: {' '.join(said)[:300]}"


def is_miscompiled(outcome: str) -> bool:
    """As opposed to right, or the generator's own failure."""
    return outcome != RIGHT and not re.search("runner: |no host", outcome)


@dataclass
class Tools:
    runner: Path
    folder: Path
    arch: str
    flags: list[str]
    walks: int
    # What the summary adds up.
    counts: Counter[str] = field(default_factory=Counter)

    def build(self, name: str, kernels: list[Kernel],
              command: list[str]) -> subprocess.CompletedProcess[str]:
        source, product = self.folder / "kernels.hip", self.folder / name
        write_source(source, kernels)
        return subprocess.run(
            [*command, *COMMON, str(source), "-o", f"{product}.so"],
            capture_output=True, text=True, timeout=SECONDS,
        )

    def outcomes(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        """For each kernel RIGHT, or else what went wrong. The build is "stock"
        or "wavecc", and the host's library for the first serves both."""
        if not kernels:
            return {}
        if build == "wavecc":
            lanes = 64 if self.arch.startswith("gfx9") else 32
            host = self.build("host", kernels, [*HOST, f"-DwarpSize={lanes}"])
            if host.returncode:
                return {k.name: f"no host, {summary(host)}" for k in kernels}
        return self.on_device(build, kernels)

    def on_device(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        if not kernels:
            return {}
        result = self.build(build, kernels, [
            *DEVICE, f"--offload-arch={self.arch}", *self.flags,
            *(WAVECC if build == "wavecc" else ["-fno-wavecc"]),
        ])
        if result.returncode == 0:
            self.counts.update(f"changes by {name}"
                               for name in REMARK.findall(result.stderr))
            return self.run(build, kernels)
        if len(kernels) == 1:
            return {kernels[0].name: f"no build, {summary(result)}"}

        # A crash usually names its kernel. Otherwise halving finds it.
        named = [kernel for kernel in kernels if kernel.name in result.stderr]
        suspects = named[:1] or kernels[:len(kernels) // 2]
        others = [kernel for kernel in kernels if kernel not in suspects]
        return self.on_device(build, suspects) | self.on_device(build, others)

    def run(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        """A fault ends the process, so a new one takes the rest."""
        found: list[str] = []
        statistics = self.folder / "statistics.json"
        while len(found) < len(kernels):
            result = subprocess.run(
                ["wavecc-run", f"--arch={self.arch}", "--threads=1",
                 "--max-instructions=5000000", f"--stats={statistics}",
                 str(self.runner), f"{self.folder}/host.so",
                 f"{self.folder}/{build}.so", str(self.walks),
                 *(kernel.for_runner() for kernel in kernels[len(found):])],
                capture_output=True, text=True, timeout=SECONDS,
            )
            self.count_launches(statistics)
            launch = ""
            for line in result.stdout.splitlines():
                if line.startswith("? "):
                    launch = f"in {line[2:]}"
                elif line == "= wrong":
                    found.append(f"wrong {launch}")
                else:
                    self.counts["edges"] += int(line[2:])
                    found.append(RIGHT)
                    launch = ""
            if len(found) < len(kernels):
                found.append(f"{summary(result)} {launch}")
        return {k.name: outcome for k, outcome in zip(kernels, found)}

    def count_launches(self, statistics: Path) -> None:
        entries = json.loads(statistics.read_text())["kernels"]
        cloned = {entry["name"] for entry in entries if entry["variant"]}
        self.counts["launched"] += len({entry["name"] for entry in entries})
        self.counts["cloned"] += len(cloned)
        # The runner itself makes one launch of each original.
        self.counts["original"] -= len(cloned)
        for entry in entries:
            if entry["name"] in cloned:
                code = "clone" if entry["variant"] else "original"
                self.counts[code] += entry["launches"]
