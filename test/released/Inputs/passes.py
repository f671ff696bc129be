"""Usage: passes.py PLUGIN NAME...

Fails unless each pass reports under its name, and each way to name it works.
"""

import os
import re
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, run

SOURCE = Path(__file__).with_name("kernels.hip")
# These work on clones, which -fno-wavecc-launch takes away.
NEED_CLONES = {"lds-layout", "no-overlap", "coarsen"}
# These work only for a GPU of several dies, or with quick doubles.
NEED_CDNA = {"block-order", "float-division"}
# These are accepted, and do nothing.
RETIRED = {"sink"}


def output_of(*command: str) -> str:
    ended = run(command, stdout=PIPE, stderr=STDOUT)
    if ended.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stdout.decode()}")
    return ended.stdout.decode()


def reporting(*flags: str, gpu: str = "gfx1100") -> set[str]:
    """The passes that change the kernels."""
    target = [f"--offload-arch={gpu}", "--offload-device-only"]
    command = ["wavecc", str(SOURCE), *target, "-S", "-o", os.devnull]
    # Without fast-math, `powers` only gives advice.
    wanted = ["-Rpass=wavecc", "-Rpass-missed=wavecc-powers"]
    remarks = output_of(*command, *wanted, *flags)
    return set(re.findall(r"\[-Rpass(?:-missed)?=wavecc-([a-z-]+)\]", remarks))


def expect_none(names: set[str], problem: str) -> None:
    if names:
        sys.exit(f"{problem}: {' '.join(sorted(names))}")


def main() -> None:
    plugin, names = sys.argv[1], set(sys.argv[2:])
    listed = re.findall(r"^ {6}(\S+)", output_of("wavecc", "--help"), re.M)
    expect_none(names - set(listed), "--help lacks")

    for name in names & NEED_CDNA:
        expect_none({name} - reporting(gpu="gfx942"), "no remark from")
        left = reporting(f"-fno-wavecc-{name}", gpu="gfx942")
        expect_none(left & {name}, f"-fno-wavecc-{name} leaves on")
    # gfx1100 has work for all the others.
    names -= NEED_CDNA | RETIRED
    for name in RETIRED:
        left = reporting(f"-fwavecc-{name}", f"-fno-wavecc-{name}")
        expect_none(names - left, f"-fno-wavecc-{name} also stops")
    expect_none(names - reporting(), "no remark from")
    for name in names:
        left = reporting(f"-fno-wavecc-{name}")
        expect_none(left & {name}, f"-fno-wavecc-{name} leaves on")
        stopped = {name} | (NEED_CLONES if name == "launch" else set())
        expect_none(names - left - stopped, f"-fno-wavecc-{name} also stops")
    undone = [f"-f{no}wavecc-{name}" for name in names for no in ("no-", "")]
    expect_none(names - reporting(*undone), "-fwavecc-NAME leaves off")

    option = "-wavecc-disable=" + ",".join(names)
    left = reporting("-Xclang", "-mllvm", "-Xclang", option)
    expect_none(left & names, "-wavecc-disable leaves on")

    # The pass's own folder in test/plugin shows what it does in opt.
    pipeline = ",".join(f"wavecc-{name}"
                        for name in ["prepare", *names, *NEED_CDNA, *RETIRED])
    options = [f"-load-pass-plugin={plugin}", f"-passes={pipeline}"]
    output_of("opt", *options, "-disable-output", os.devnull)


if __name__ == "__main__":
    main()
