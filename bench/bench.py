"""Runs the benchmarks. `passes` compares wavecc with stock Clang, and shows
what each pass contributes. `simulator` times the simulator beside PoCL and
Oclgrind, `checks` what --check adds to that, and `matrix` its matrix
instructions beside its vector ones. `timing` gives the cost and the error of
the timing model's samples. `launch` times the guard that chooses a kernel's
clone, and `hiprtc` a compile at run time. All run if none is named.
"""

import argparse
from collections.abc import Callable

import checks
import hiprtc
import launch
import matrix
import passes
import simulator
import timing


def compare_passes(options: argparse.Namespace) -> None:
    words = options.programs or (["stencil"] if options.quick else [])
    passes.compare(options.arch, passes.choose(words))


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "passes": compare_passes,
    "launch": lambda options: launch.compare(options.arch, options.quick),
    "hiprtc": lambda options: hiprtc.compare(options.arch, options.quick),
    "matrix": lambda options: matrix.compare(options.arch, options.quick),
    "simulator": simulator.compare,
    "checks": checks.compare,
    "timing": timing.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add("part", nargs="?", choices=PARTS)
    add(
        "programs",
        nargs="*",
        metavar="PROGRAM",
        help="for passes and checks: a row's name, or for passes a HIP file; "
        "by default every row",
    )
    add("--arch", default="gfx942", help="the simulated GPU")
    add("--quick", action="store_true", help="little work: only a check")
    add = parser.add_argument_group("for the simulator's times").add_argument
    add("--cpu-time", action="store_true", help="for a busy machine")
    add("--no-oclgrind", action="store_true", help="it takes about a minute")
    options = parser.parse_intermixed_args()
    if options.part not in ("passes", "checks") and options.programs:
        parser.error("only passes and checks take programs")

    if options.part:
        PARTS[options.part](options)
        return
    for index, (name, compare) in enumerate(PARTS.items()):
        if index:
            print()
        if name == "simulator":
            print("The simulator beside PoCL and Oclgrind.", flush=True)
        compare(options)


if __name__ == "__main__":
    main()
