"""Builds a file of kernels in one of three ways, and runs it."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from kernel import Kernel

INPUTS = Path(__file__).resolve().parent / "Inputs"
COMMON = ["-std=c++20", "-w", "-ffp-contract=off", "-I", str(INPUTS)]
# Undefined behaviour is the generator's failure, not a compiler's.
HOST = ["clang++-22", "-x", "c++", "-O0", "-shared", "-fPIC", "-fuse-ld=lld",
        "-fsanitize=undefined", "-fsanitize-trap=all",
        "-I", str(INPUTS / "host")]
DEVICE = ["wavecc", "--genco", "-O3", "-fno-caret-diagnostics"]
WAVECC = ["-fverify-intermediate-code", "-Rpass=wavecc"]
REMARK = re.compile(r"(?m)\[-Rpass=wavecc-(.*)\]$")
SECONDS = 600


def write_source(path: Path, kernels: list[Kernel]) -> None:
    texts = [kernel.text() for kernel in kernels]
    path.write_text("\n".join(['#include "Kernels.h"\n', *texts]))


def summary(result: subprocess.CompletedProcess[str]) -> str:
    said = [line for line in result.stderr.splitlines()
            if "remark: " not in line and not line.startswith("In file")]
    return f"status {result.returncode}: {' '.join(said)[:300]}"


@dataclass
class Tools:
    runner: Path
    folder: Path
    arch: str
    flags: list[str]
    # How many changes each pass has reported.
    remarks: Counter[str] = field(default_factory=Counter)

    def outcomes(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        """For each kernel a hash of what it wrote, or else what went wrong.
        The build is "host", "stock" or "wavecc"."""
        if not kernels:
            return {}
        source = self.folder / "kernels.hip"
        write_source(source, kernels)
        product = self.folder / f"{build}.hsaco"
        command = [*DEVICE, f"--offload-arch={self.arch}", *self.flags,
                   *(WAVECC if build == "wavecc" else ["-fno-wavecc"])]
        if build == "host":
            lanes = 64 if self.arch.startswith("gfx9") else 32
            command = [*HOST, f"-DwarpSize={lanes}"]
            product = product.with_suffix(".so")
        result = subprocess.run(
            [*command, *COMMON, str(source), "-o", str(product)],
            capture_output=True, text=True, timeout=SECONDS,
        )
        if result.returncode == 0:
            self.remarks.update(REMARK.findall(result.stderr))
            return self.run(product, [kernel.name for kernel in kernels])
        if len(kernels) == 1:
            return {kernels[0].name: f"no build, {summary(result)}"}

        # A crash usually names its kernel. Otherwise halving finds it.
        named = [kernel for kernel in kernels if kernel.name in result.stderr]
        suspects = named[:1] or kernels[:len(kernels) // 2]
        others = [kernel for kernel in kernels if kernel not in suspects]
        return self.outcomes(build, suspects) | self.outcomes(build, others)

    def run(self, product: Path, names: list[str]) -> dict[str, str]:
        """A fault ends the process, so a new one takes the rest."""
        found: list[str] = []
        while len(found) < len(names):
            result = subprocess.run(
                ["wavecc-run", f"--arch={self.arch}", "--threads=1",
                 "--max-instructions=5000000", str(self.runner), str(product),
                 *names[len(found):]],
                capture_output=True, text=True, timeout=SECONDS,
            )
            found += result.stdout.split()
            if len(found) < len(names):
                found.append(summary(result))
        return dict(zip(names, found))
