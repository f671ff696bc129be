"""Configuration shared by all lit suites."""

import os
from typing import Any

import lit.formats

# lit supplies these two.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

config.name = "wavecc"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".cl", ".hip", ".ll", ".mir", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.build_dir, "bin"),
        config.llvm_tools_dir,
        os.environ["PATH"],
    ]
)
config.environment["XDG_CACHE_HOME"] = os.path.join(
    config.test_exec_root, "cache"
)

library_dir = os.path.join(config.build_dir, "lib", "wavecc")
passes = os.path.join(library_dir, "wavecc-passes.so")
config.substitutions += [
    ("%opt", f"opt -load-pass-plugin={passes} -S"),
    ("%passes", passes),
    ("%frontend", os.path.join(library_dir, "wavecc-frontend.so")),
    ("%sdk", os.path.join(library_dir, "sdk")),
    ("%build", config.build_dir),
    ("%root", config.source_dir),
]

# `REQUIRES: full` marks the long tests, which `scripts/test --full` adds.
if lit_config.params.get("full"):
    config.available_features.add("full")
