"""Runs generated kernels on the host, as stock and as wavecc.

The host decides, except that wavecc with its passes off judges approximate
kernels. Each kernel that wavecc gets wrong is shrunk and saved in the work
folder, in the form that --replay reads. Under --check, a finding in either
build fails the run, since the kernels are free of what the checks look for.
"""

import argparse
import os
import re
import sys
from collections import Counter
from pathlib import Path

from kernel import APPROXIMATE, COARSE, KINDS, Kernel
from scope import removable_parts
from tools import RIGHT, Tools, is_finding, is_miscompiled, write_source

FLUSH = "-fgpu-flush-denormals-to-zero"
# A generated launch is too small to be coarsened on its merits.
EAGER = [word for name in ("coarsen", "separate") for word in
         ("-Xclang", "-mllvm", "-Xclang", f"-wavecc-always-{name}")]


def read_kernels(path: Path) -> list[Kernel]:
    found = re.finditer(r'(?ms)^extern "C" __global__ .*?void launch_(\w+)'
                        r'.*?^}$', path.read_text())
    return [
        Kernel(match[1], [line.strip() for line in match[0].splitlines()])
        for match in found
    ]


def shrink(tools: Tools, kernel: Kernel) -> None:
    """Removes every part without which the kernel still fails."""
    def fails() -> bool:
        return is_miscompiled(tools.outcomes("wavecc", [kernel])[kernel.name])

    if fails():
        for part in removable_parts(kernel.code):
            part.removed = True
            part.removed = fails()


def judge(tools: Tools, kernels: list[Kernel], options: argparse.Namespace,
          totals: Counter[str]) -> None:
    wavecc = tools.outcomes("wavecc", kernels)
    totals.update(tools.counts)
    failed = [k for k in kernels if wavecc[k.name] != RIGHT]
    for kernel in failed:
        print(f"FAILED on {tools.arch}: seed {kernel.seed}, {kernel.name}: "
              f"{wavecc[kernel.name]}", flush=True)
    stock = tools.outcomes("stock", failed if options.lazy_stock else kernels)
    totals["kernels"] += len(kernels)
    totals["stock"] += sum(outcome != RIGHT for outcome in stock.values())
    for name, outcome in stock.items():
        if is_finding(outcome):
            totals["stock findings"] += 1
            print(f"FAILED on {tools.arch} as stock: {name}: {outcome}")

    for kernel in failed:
        name = kernel.name
        totals["wavecc"] += 1
        if totals["wavecc"] <= options.shrink:
            shrink(tools, kernel)
            wavecc |= tools.outcomes("wavecc", [kernel])
        saved = tools.folder / f"{name}.hip"
        write_source(saved, [kernel])
        print(f"{saved} on {tools.arch}:\n  stock:  {stock[name]}\n"
              f"  wavecc: {wavecc[name]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("runner", type=Path, help="build/test/generated/runner")
    add("work", type=Path, help="a folder for sources and code objects")
    add("--kind", choices=KINDS, default="general", help="of the kernels")
    add("--walks", type=int, default=2, help="how widely to vary launches")
    add("--first", type=int, default=0, help="the seed of the first kernel")
    add("--count", type=int, default=300, help="how many kernels to make")
    add("--per-file", type=int, default=200, help="kernels in one file")
    add("--arch", default="gfx942,gfx1100,gfx90a", help="targets, in turn")
    add("--flag", action="append", default=[], help="a flag for wavecc")
    add("--check", default="", help="checks of wavecc-run, such as all")
    add("--profile", action="store_true",
        help="record some of the launches, and build for those")
    add("--replay", type=Path, help="run this file's kernels, on each target")
    add("--shrink", type=int, default=3, help="how many failures to shrink")
    add("--eager", action="store_true", help="coarsen, and separate buffers, "
        f"wherever it is legal; --kind={COARSE} implies it")
    add("--lazy-stock", action="store_true",
        help="build as stock only the kernels that wavecc gets wrong")
    options = parser.parse_args()
    if FLUSH in options.flag and options.kind == "general" \
            and not options.replay:
        parser.error(f"the host cannot judge {FLUSH}: "
                     f"use --kind={APPROXIMATE}")
    options.work.mkdir(parents=True, exist_ok=True)

    targets = options.arch.split(",")
    seeds = range(options.first, options.first + options.count)
    generate = KINDS[options.kind]
    files = (
        [generate(seed) for seed in seeds[start:start + options.per_file]]
        for start in range(0, options.count, options.per_file)
    )
    if options.replay:
        files = (read_kernels(options.replay) for _ in targets)
    totals: Counter[str] = Counter()
    for number, kernels in enumerate(files):
        tools = Tools(options.runner.resolve(), options.work.resolve(),
                      targets[number % len(targets)], options.flag,
                      options.walks, options.check,
                      EAGER * (options.eager or options.kind == COARSE),
                      options.profile)
        judge(tools, kernels, options, totals)
        print(f"up to seed {kernels[-1].seed}, on {tools.arch}: "
              f"{totals['kernels']} run, {totals['wavecc']} failed, "
              f"{sum(os.times()[:4]):.0f} s of processor time", flush=True)

    for key in sorted(key for key in totals if key.startswith("changes")):
        print(f"{key}: {totals[key]}")
    print(f"{totals['launched']} kernels had a defined launch")
    print(f"{totals['cloned']} kernels ran a clone: {totals['clone']} of "
          f"their launches did, and {totals['original']} fell back")
    print(f"{totals['_coarse']} launches were coarsened, and "
          f"{totals['_apart']} had separate buffers")
    if options.profile:
        print(f"{totals['_profile']} launches ran a clone of the profile's")
    print(f"{totals['edges']} edges of guards were tried on both sides")
    print(f"{totals['kernels']} kernels: wavecc gets {totals['wavecc']} wrong"
          + ("" if options.lazy_stock else f", stock {totals['stock']}"))
    if options.check and not options.lazy_stock:
        print(f"{totals['stock findings']} of stock's have a finding")
    sys.exit(totals["wavecc"] + totals["stock findings"] > 0
             or totals["kernels"] == 0)


if __name__ == "__main__":
    main()
