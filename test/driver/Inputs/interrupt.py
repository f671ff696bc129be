"""interrupt.py SIGNAL ARGUMENT...: signals wavecc alone while it links."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

number = signal.Signals[sys.argv[1]]
signal.signal(number, signal.SIG_DFL)
temporary = Path("temporary").absolute()
temporary.mkdir()
linker = Path("linker")

driver = subprocess.Popen(
    ["wavecc", *sys.argv[2:], "--ld-path=./slow-ld", "-o", "out"],
    env={**os.environ, "TMPDIR": str(temporary)},
)
while not (linker.exists() and linker.read_text()):
    assert driver.poll() is None, "wavecc ended before it linked"
    time.sleep(0.05)
driver.send_signal(number)

assert driver.wait() == -number, "wavecc must end by the same signal"
assert not Path("out").exists(), "a partial output is left"
assert not Path("/proc", linker.read_text().strip()).exists()
temporary.rmdir()
linker.unlink()
