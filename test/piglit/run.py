"""Compiles piglit's OpenCL program tests and runs them on the simulator.

Fails if a case fails that known-failures.txt does not explain, if one that it
lists passes, or if too few pass.
"""

import argparse
import hashlib
import math
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from execute import LARGEST_GROUP
from program import Case, Program, read_program

HERE = Path(__file__).resolve().parent
# Seven files mix pointer types, which Clang 22 has turned into an error.
FLAGS = ["-fverify-intermediate-code", "-Wno-error=incompatible-pointer-types"]
# Maps "FILE: CASE" to why it failed, or to "" if it passed.
Results = dict[str, str]


def read_list(path: Path) -> list[str]:
    lines = path.read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def find_programs(root: Path, patterns: list[str]) -> list[Program]:
    paths: set[Path] = set()
    for pattern in patterns:
        found = [
            path for path in root.glob(f"**/{pattern}")
            if path.suffix in (".cl", ".program_test")
        ]
        if not found:
            sys.exit(f"no test in {root} matches {pattern}")
        paths.update(found)
    programs = [read_program(path, root) for path in sorted(paths)]
    overruns = read_list(HERE / "overruns.txt")
    for program in programs:
        if any(fnmatchcase(program.name, glob) for glob in overruns):
            for case in program.cases:
                case.spare_bytes = 256
    return [program for program in programs if not program.uses_images]


def applies(case: Case) -> bool:
    """piglit, too, skips a case whose groups the device cannot hold."""
    return not case.uses_images and math.prod(case.local_size) <= LARGEST_GROUP


def compile_program(
    program: Program, arch: str, options: argparse.Namespace
) -> tuple[Path, str]:
    """Returns the code object, and the error if it did not build."""
    command = [
        "wavecc", f"--offload-arch={arch}", *FLAGS, *options.flag,
        *program.options, "-x", "cl", str(program.source),
    ]
    identity = "\0".join([program.name, *options.flag])
    key = hashlib.sha256(identity.encode()).hexdigest()[:12]
    output = options.work / f"{Path(program.name).stem}-{arch}-{key}.hsaco"
    if options.reuse and output.exists():
        return output, ""
    output.unlink(missing_ok=True)
    result = subprocess.run(
        [*command, "-o", str(output)], cwd=options.piglit,
        capture_output=True, text=True, errors="replace",
    )
    if result.returncode == 0:
        return output, ""
    error = re.search("error: .*", result.stderr)
    return output, error[0] if error else f"error: {result.stderr}"


def execute(jobs: list[tuple[str, Case]], arch: str) -> list[str]:
    """A check that fires ends the process, so a new one takes the rest."""
    outcomes: list[str] = []
    while len(outcomes) < len(jobs):
        result = subprocess.run(
            ["wavecc-run", f"--arch={arch}", "--threads=1",
             sys.executable, "-B", str(HERE / "execute.py")],
            input=pickle.dumps(jobs[len(outcomes):]), capture_output=True,
        )
        outcomes += re.findall(r"(?m)^result ?(.*)", result.stdout.decode())
        if len(outcomes) < len(jobs):
            report = " ".join(result.stderr.decode(errors="replace").split())
            outcomes.append(f"status {result.returncode}: {report}")
    return outcomes


def run_programs(
    programs: list[Program], arch: str, options: argparse.Namespace
) -> Results:
    with ThreadPoolExecutor(options.jobs) as pool:
        builds = list(
            pool.map(lambda p: compile_program(p, arch, options), programs)
        )

    results: Results = {}
    jobs: dict[str, tuple[str, Case]] = {}
    for program, (code_object, error) in zip(programs, builds):
        if program.must_not_build:
            results[f"{program.name}: build"] = "" if error else "it builds"
        elif not program.cases:
            results[f"{program.name}: build"] = error
        for case in filter(applies, program.cases):
            name = f"{program.name}: {case.name}"
            results[name] = error
            if not error:
                jobs[name] = (str(code_object), case)
    results.update(zip(jobs, execute(list(jobs.values()), arch)))

    undefined = subprocess.run(
        ["llvm-nm", "--undefined-only", "--print-file-name",
         *(str(path) for path, error in builds if not error)],
        check=True, stdout=subprocess.PIPE, text=True,
    ).stdout
    if undefined:
        sys.exit(f"undefined symbols:\n{undefined}")
    return results


def judge(results: Results, arch: str, required: float) -> bool:
    known = read_list(HERE / "known-failures.txt")
    surprises = 0
    for name, failure in results.items():
        is_known = any(fnmatchcase(f"{arch} {name}", line) for line in known)
        if is_known != bool(failure):
            surprises += 1
            print(f"{arch} {name}: {failure or 'passes, but is listed'}")
    passed = sum(not failure for failure in results.values())
    percent = 100 * passed / len(results)
    print(f"{arch}: {passed} of {len(results)} cases pass ({percent:.2f}%)")
    return surprises == 0 and percent >= required


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("piglit", type=Path, help="what unpack-piglit made")
    add("work", type=Path, help="a folder for the code objects")
    add("--arch", default="gfx942,gfx90a,gfx1100", help="targets, with commas")
    add("--only", action="append", default=[], help="a glob of file names")
    add("--subset", action="store_true", help="the files of subset.txt")
    add("--flag", action="append", default=[], help="a flag for wavecc")
    add("--reuse", action="store_true", help="keep earlier code objects")
    add("--jobs", type=int, default=os.cpu_count(), help="parallel compiles")
    add("--require", type=float, default=0, help="the least pass rate, in %%")
    options = parser.parse_args()
    options.piglit = options.piglit.resolve()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.subset:
        options.only += read_list(HERE / "subset.txt")

    programs = find_programs(options.piglit, options.only or ["*"])
    verdicts = [
        judge(run_programs(programs, arch, options), arch, options.require)
        for arch in options.arch.split(",")
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
