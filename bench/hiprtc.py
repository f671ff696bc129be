"""Times hipRTC's first compile of a kernel, and those that the cache answers.

Run as a program, it compiles once and prints the seconds that passed and
those that it computed.
"""

import shutil
import statistics
import sys
import tempfile
import time
from ctypes import CDLL, byref, c_char_p, c_void_p
from pathlib import Path

from passes import call

KERNEL = """
template <class T> __global__ void saxpy(T a, const T *x, T *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}
"""
# Every header that a compile reads must be checked before it is reused.
LIBRARY = "".join(
    f"#include <{name}>\n"
    for name in ("hip/hip_runtime.h", "algorithm", "complex", "tuple")
)
CASES: dict[str, tuple[str, list[str]]] = {
    "saxpy": (KERNEL, []),
    "with C++ headers": (LIBRARY + KERNEL, ["--hiprtc-no-builtin-header"]),
}


def compile_once(case: str, arch: str) -> tuple[float, float]:
    """Includes loading the library, but not starting the process."""
    source, words = CASES[case]
    words = [*words, f"--offload-arch={arch}"]
    prefix = Path(shutil.which("wavecc") or "").resolve().parents[1]
    options = (c_char_p * len(words))(*(word.encode() for word in words))
    program = c_void_p()

    start, work = time.perf_counter(), time.process_time()
    lib = CDLL(f"{prefix}/lib/wavecc/rtc/libhiprtc.so")
    if (
        lib.hiprtcCreateProgram(
            byref(program), source.encode(), None, 0, None, None
        )
        or lib.hiprtcAddNameExpression(program, b"saxpy<float>")
        or lib.hiprtcCompileProgram(program, len(words), options)
    ):
        sys.exit(f"error: '{case}' does not compile")
    return time.perf_counter() - start, time.process_time() - work


def measure(case: str, arch: str, cache: str) -> list[float]:
    command = [sys.executable, str(Path(__file__).resolve()), case, arch]
    printed = call("env", f"WAVECC_CACHE_DIR={cache}", *command)
    return [1000 * float(word) for word in printed.split()]


def compare(arch: str, quick: bool) -> None:
    print(
        f"{arch}: milliseconds to load hipRTC and compile, each time in a new "
        "process.\nThe last two are medians; a busy machine adds to the "
        f"first of them.\n\n{'':20}{'first':>9}{'again':>9}{'computing':>11}"
    )
    with tempfile.TemporaryDirectory() as cache:
        for case in CASES:
            first = measure(case, arch, cache)[0]
            rounds = range(1 if quick else 21)
            runs = [measure(case, arch, cache) for _ in rounds]
            again, work = map(statistics.median, zip(*runs))
            print(f"{case:20}{first:9.0f}{again:9.1f}{work:11.1f}")


if __name__ == "__main__":
    print(*compile_once(*sys.argv[1:]))
