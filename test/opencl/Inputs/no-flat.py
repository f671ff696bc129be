"""Fails unless only stock's kernel in a comparison has flat accesses."""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text())
(kernel,) = report["targets"][0]["kernels"]
assert kernel["stock"]["code"]["flat_accesses"] == 1, kernel
assert kernel["wavecc"]["code"]["flat_accesses"] == 0, kernel
assert any(r["pass"] == "address-spaces" for r in report["remarks"]), report
