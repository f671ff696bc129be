"""Builds many programs as one file, for the host or a device, and runs them.

A program is a file NAME.hip that lists an Entry and a kernel of that name.
"""

import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "Inputs"
# It has one name on every system, and adds no passes to plain C++.
CLANG = str(Path(shutil.which("wavecc") or "wavecc").resolve().parent
            / "../lib/wavecc/rocm/llvm/bin/clang++")
# Csmith's initialisers narrow, which C allows.
COMMON = ["-std=c++17", "-w", "-Wno-c++11-narrowing", "-ferror-limit=0",
          "-fno-caret-diagnostics", "-fno-crash-diagnostics",
          "-I", str(INPUTS)]
HOST = [CLANG, "-x", "c++", "-O0", "-fuse-ld=lld",
        "-fsanitize=undefined", "-fsanitize-trap=all"]
WAVECC = ["-fverify-intermediate-code", "-Rpass=wavecc"]
STOCK = ["-fno-wavecc"]
REMARK = re.compile(r"(?m)\[-Rpass=wavecc-(.*)\]$")
NOISE = re.compile(r"remark: |^In file|^PLEASE submit|Program arguments: ")
# Far above what the trips that the host allows can take, also at -O0.
MAX_INSTRUCTIONS = 500_000_000
SECONDS = 600

Checksums = list[str]
# A program's checksums, or why it has none.
Outcome = Checksums | str
Result = subprocess.CompletedProcess[str]


def execute(command: list[str]) -> Result:
    """timeout ends the command's children too, and gives status 124."""
    return subprocess.run(["timeout", str(SECONDS), *command],
                          capture_output=True, text=True, errors="replace")


def complaints(result: Result) -> list[str]:
    return [line for line in result.stderr.splitlines()
            if not NOISE.search(line)]


def summary(result: Result) -> str:
    said = " ".join(" ".join(complaints(result)).split())
    return f"status {result.returncode}: {said[:300]}"


@dataclass
class Build:
    """One way to compile and run programs."""

    product: Path
    compiler: list[str]
    # The simulator's target, or None for the host.
    arch: str | None = None
    # How often each pass reported a change.
    changes: Counter[str] = field(default_factory=Counter)
    # The names of the kernels that ran, and of those that ran as a clone.
    launched: set[str] = field(default_factory=set)
    cloned: set[str] = field(default_factory=set)
    # What the originals of those clones computed.
    originals: dict[Path, Outcome] = field(default_factory=dict)

    def outcomes(self, programs: list[Path]) -> dict[Path, Outcome]:
        if not programs:
            return {}
        result = self.compile(programs)
        if result.returncode == 0:
            self.changes.update(REMARK.findall(result.stderr))
            found = self.run(programs, [])
            cloned = [each for each in programs if each.stem in self.cloned]
            self.originals |= self.run(cloned, ["--original"])
            return found
        if len(programs) == 1:
            return {programs[0]: f"no build, {summary(result)}"}

        # An error usually names its program. Otherwise halving finds it.
        said = "\n".join(complaints(result))
        groups = [[each] for each in programs
                  if re.search(rf"{each.stem}(?!\d)", said)]
        groups = groups or [programs[:len(programs) // 2]]
        groups.append([each for each in programs
                       if not any(each in group for group in groups)])
        found = {}
        for group in groups:
            found |= self.outcomes(group)
        if not any(str(each).startswith("no build")
                   for each in found.values()):
            # The file fails although its parts do not, which is no success.
            return dict.fromkeys(programs,
                                 f"no build together, {summary(result)}")
        return found

    def compile(self, programs: list[Path]) -> Result:
        source = self.product.with_suffix(".hip")
        # The header cache serves the library headers that a file begins with.
        first = "#include <hip/hip_runtime.h>\n" if self.arch else ""
        source.write_text(
            first + "".join(f'#include "{each}"\n' for each in programs))
        return execute([*self.compiler, *COMMON, str(source),
                        "-o", str(self.product)])

    def run(self, programs: list[Path],
            options: list[str]) -> dict[Path, Outcome]:
        """A fault ends the process, so a new one takes the rest."""
        statistics = self.product.with_suffix(".json")
        simulator = [
            "wavecc-run", f"--arch={self.arch}", "--threads=1",
            f"--max-instructions={MAX_INSTRUCTIONS}", f"--stats={statistics}",
        ] if self.arch else []
        found: list[Outcome] = []
        while len(found) < len(programs):
            names = [each.stem for each in programs[len(found):]]
            statistics.unlink(missing_ok=True)
            result = execute([*simulator, str(self.product), *options, *names])
            lines = [line.split() for line in result.stdout.splitlines()]
            assert [line[0] for line in lines] == names[:len(lines)]
            found += [line[1:] for line in lines]
            if len(found) < len(programs):
                found.append(summary(result))
            elif result.returncode:
                found[-1] = summary(result)
            # A simulator that crashes writes none.
            if statistics.exists():
                self.note_launches(statistics, "--original" in options)
        return dict(zip(programs, found))

    def note_launches(self, statistics: Path, as_original: bool) -> None:
        for entry in json.loads(statistics.read_text())["kernels"]:
            self.launched.add(entry["name"])
            if entry["variant"]:
                assert not as_original, "a captured launch ran a clone"
                self.cloned.add(entry["name"])
