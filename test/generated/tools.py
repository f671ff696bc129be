"""Builds a file of kernels for the host and the device, and runs both."""

import functools
import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from kernel import Kernel

INPUTS = Path(__file__).resolve().parent / "Inputs"
# It has one name on every system, and adds no passes to plain C++.
CLANG = str(Path(shutil.which("wavecc") or "wavecc").resolve().parent
            / "../lib/wavecc/rocm/llvm/bin/clang++")
COMMON = ["-std=c++20", "-w", "-ffp-contract=off", "-shared", "-fPIC",
          "-I", str(INPUTS)]
# Undefined behaviour is the generator's failure, not a compiler's.
HOST = [CLANG, "-x", "c++", "-O0", "-fuse-ld=lld",
        "-fsanitize=undefined", "-fsanitize-trap=all",
        "-Xclang", "-ffloat16-excess-precision=none", "-lm",
        "-I", str(INPUTS / "host")]
DEVICE = ["wavecc", "-O3", "-fno-caret-diagnostics", "-fno-crash-diagnostics"]
WAVECC = ["-fverify-intermediate-code", "-Rpass=wavecc"]
# Its launches are not made, so clones would only cost time.
RECORDER = ["-fwavecc-profile-generate",
            "-Xclang", "-mllvm", "-Xclang", "-wavecc-max-clones=0"]
# With the cache, wavecc would repeat the compile once it has failed.
TRACE = ["-fno-wavecc-cache", "-mllvm", "-debug-pass=Executions"]
REMARK = re.compile(r"(?m)\[-Rpass=wavecc-(.*)\]$")
SECONDS = 600
RIGHT = "right"
FINDING = re.compile(r"(?m)^wavecc-run: error: .* \[[a-z]+\]$")


@functools.cache
def passes_off() -> list[str]:
    """Flags that leave stock Clang with its repairs."""
    listing = subprocess.check_output(["wavecc", "--help"], text=True)
    names = re.findall(r"(?m)^      ([a-z-]+)  ",
                       listing.split("-fno-wavecc-NAME")[1].split("\n\n")[0])
    return [f"-fno-wavecc-{name}" for name in names]


def write_source(path: Path, kernels: list[Kernel]) -> None:
    texts = [kernel.text() for kernel in kernels]
    path.write_text("\n".join(['#include "Kernels.h"\n', *texts]))


def summary(result: subprocess.CompletedProcess[str]) -> str:
    if FINDING.search(result.stderr):
        return f"a finding:\n{result.stderr}"
    said = [line for line in result.stderr.splitlines()
            if "remark: " not in line and not line.startswith("In file")]
    return f"status {result.returncode}: {' '.join(said)[:300]}"


def is_finding(outcome: str) -> bool:
    return bool(FINDING.search(outcome))


def is_miscompiled(outcome: str) -> bool:
    """As opposed to right, or the generator's own failure."""
    return outcome != RIGHT and not re.search("runner: |no judge", outcome)


@dataclass
class Tools:
    runner: Path
    folder: Path
    arch: str
    flags: list[str]
    walks: int
    # For wavecc-run --check.
    checks: str = ""
    # Flags that only the build with the passes takes.
    own_flags: list[str] = field(default_factory=list)
    # Build as wavecc twice: to record some of the launches, and for those.
    uses_profile: bool = False
    # What the summary adds up.
    counts: Counter[str] = field(default_factory=Counter)
    # The names of the kernels that had a launch on the device.
    launched: set[str] = field(default_factory=set)

    def build(self, name: str, kernels: list[Kernel],
              command: list[str]) -> subprocess.CompletedProcess[str]:
        source, product = self.folder / "kernels.hip", self.folder / name
        write_source(source, kernels)
        return subprocess.run(
            [*command, *COMMON, str(source), "-o", f"{product}.so"],
            capture_output=True, text=True, timeout=SECONDS,
        )

    def device_command(self, build: str, kernels: list[Kernel]) -> list[str]:
        # Optimising the launches takes a fifth of the build. It matters to the
        # guards, at which offset kernels aim.
        has_offsets = any(k.name.startswith("offsets") for k in kernels)
        return [*DEVICE, f"--offload-arch={self.arch}", *self.flags,
                # The check of barriers tells them apart by their lines.
                *(["-Xarch_device", "-gline-tables-only"] * bool(self.checks)),
                *([] if has_offsets else ["-Xarch_host", "-O0"]),
                *{"wavecc": [*WAVECC, *self.own_flags],
                  "stock": ["-fno-wavecc"],
                  "judge": passes_off()}[build]]

    def outcomes(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        """For each kernel RIGHT, or else what went wrong. The build is "stock"
        or "wavecc", and the judge's library for the second serves both."""
        if build == "wavecc":
            lanes = 64 if self.arch.startswith("gfx9") else 32
            command = [*HOST, f"-DwarpSize={lanes}"]
            if kernels[0].is_approximate:
                command = self.device_command("judge", kernels)
            judge = self.build("judge", kernels, command)
            if judge.returncode:
                return {k.name: f"no judge, {summary(judge)}" for k in kernels}
        return self.on_device(build, kernels)

    def record_profile(self, kernels: list[Kernel],
                       command: list[str]) -> subprocess.CompletedProcess[str]:
        profile = self.folder / "profile"
        profile.unlink(missing_ok=True)
        result = self.build("recorder", kernels, [*command, *RECORDER])
        if result.returncode:
            return result
        return subprocess.run(
            ["wavecc-run", f"--arch={self.arch}", str(self.runner),
             f"{self.folder}/judge.so", f"{self.folder}/recorder.so", "0",
             *(kernel.for_runner() for kernel in kernels)],
            env=os.environ | {"WAVECC_PROFILE": str(profile)},
            capture_output=True, text=True, timeout=SECONDS,
        )

    def on_device(self, build: str, kernels: list[Kernel]) -> dict[str, str]:
        if not kernels:
            return {}
        command = self.device_command(build, kernels)
        if build == "wavecc" and self.uses_profile:
            result = self.record_profile(kernels, command)
            command.append(f"-fwavecc-profile-use={self.folder}/profile")
            if result.returncode == 0:
                result = self.build(build, kernels, command)
        else:
            result = self.build(build, kernels, command)
        if result.returncode == 0:
            self.counts.update(f"changes by {name}"
                               for name in REMARK.findall(result.stderr))
            found = self.run(build, kernels, "forward")
            passed = [k for k in kernels if found[k.name] == RIGHT]
            return found | self.run(build, [
                kernel for kernel in passed if kernel.shares_memory()
            ], "reverse")
        if len(kernels) == 1:
            return {kernels[0].name: f"no build, {summary(result)}"}

        # A crash usually names its kernel. If not, the back end can say where
        # it stopped. Failing that, halving finds the kernel.
        said = result.stderr
        if not any(kernel.name in said for kernel in kernels):
            trace = self.build(build, kernels, [*command, *TRACE]).stderr
            said = trace.rpartition(" on Function '")[2].partition("'")[0]
        named = [kernel for kernel in kernels if kernel.name in said]
        suspects = named[:1] or kernels[:len(kernels) // 2]
        others = [kernel for kernel in kernels if kernel not in suspects]
        return self.on_device(build, suspects) | self.on_device(build, others)

    def run(self, build: str, kernels: list[Kernel],
            order: str) -> dict[str, str]:
        """The simulator starts blocks and waves in that order. A fault ends
        the process, so a new one takes the rest."""
        found: list[str] = []
        while len(found) < len(kernels):
            result = subprocess.run(
                ["wavecc-run", f"--arch={self.arch}", "--threads=1",
                 f"--order={order}", "--max-instructions=20000000",
                 *[f"--check={self.checks}"] * bool(self.checks),
                 str(self.runner), f"{self.folder}/judge.so",
                 f"{self.folder}/{build}.so", str(self.walks),
                 *(kernel.for_runner() for kernel in kernels[len(found):])],
                capture_output=True, text=True, timeout=SECONDS,
            )
            launches: list[str] = []
            for line in result.stdout.splitlines():
                if line.startswith("? "):
                    launches.append(f"in {line[2:]}, {order}")
                    self.launched.add(kernels[len(found)].name)
                    continue
                if line == "= wrong":
                    found.append(f"wrong {launches[-1]}")
                else:
                    found.append(RIGHT)
                    if order == "forward":
                        self.count_launches(launches, edges=int(line[2:]))
                launches = []
            if len(found) < len(kernels):
                found.append(" ".join([summary(result), *launches[-1:]]))
        return {k.name: outcome for k, outcome in zip(kernels, found)}

    def count_launches(self, launches: list[str], edges: int) -> None:
        """Those of one kernel."""
        ran = [text.split(",")[0] for text in launches]
        clones = sum(text.startswith("in the clone") for text in ran)
        originals = ran.count("in the original")
        self.counts.update(trait for trait in ("_coarse", "_apart", "_profile")
                           for text in ran if trait in text)
        self.counts.update(launched=bool(launches), edges=edges)
        if clones:
            # The runner itself makes one launch of each original.
            self.counts.update(cloned=1, clone=clones, original=originals - 1)
