"""Configuration shared by all lit suites."""

import os
import shutil
import subprocess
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
        # conda-forge keeps FileCheck and its kin here.
        os.path.join(config.llvm_tools_dir, "..", "libexec", "llvm"),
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
    # With no g++ on the system, programs find conda-forge's C++ library so.
    ("%without-conda-path", "grep -v 'path: .[^:]*/conda/bin/../lib]'"),
    ("%sdk", os.path.join(library_dir, "sdk")),
    ("%build", config.build_dir),
    ("%root", config.source_dir),
]

# `REQUIRES: full` marks the long tests, which `scripts/test --full` adds.
if lit_config.params.get("full"):
    config.available_features.add("full")

# What a build that uses conda-forge, or another distribution, may lack.
for program in ["csmith", "libtoolize", "meson"]:
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
if os.path.isdir(os.path.join(library_dir, "sdk", "include", "rocprim")):
    config.available_features.add("rocprim")
if not config.uses_conda:
    config.available_features.add("debian-packages")
if subprocess.check_output(
    ["bash", "-c", "source scripts/package-sources && debian_mirror"],
    cwd=config.source_dir,
):
    config.available_features.add("debian-mirror")
