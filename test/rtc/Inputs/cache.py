"""A result is reused until anything that it depends on changes."""

import os
import subprocess
import sys
import unittest
from pathlib import Path
from unittest.mock import patch

from hiprtc import DEVICE, Program

LOG = Path(os.environ["WAVECC_CACHE_LOG"])
KERNELS = Path(os.environ["WAVECC_CACHE_DIR"], "kernels")


def write(name: str, text: str) -> None:
    """Keeps the date, so that only the contents tell."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (0, 0))


def last_use() -> str:
    return LOG.read_text().splitlines()[-1].partition("): ")[2]


class Cache(unittest.TestCase):
    def expect(self, use: str, value: str, head: str, *words: str) -> None:
        """Compiles a variable that the macro V names."""
        program = Program(f"{head}\n{DEVICE} int V;").build(*words)
        self.assertIn(f"\0{value}\0".encode(), program.get("Code"))
        self.assertRegex(last_use(), f"^{use}")

    def test_included_files(self) -> None:
        case = (
            '#include "v.h"\n#if __has_include(<x/y.h>)\n#include <x/y.h>\n'
            "#endif",
            "-Ifirst",
            "-Isecond",
        )
        write("second/v.h", "#define V aaa")
        self.expect("built", "aaa", *case)
        write("second/v.h", "#define V aaa")
        self.expect("hit", "aaa", *case)
        write("second/v.h", "#define V bbb")
        self.expect("built", "bbb", *case)
        write("first/v.h", "#define V shadows")
        self.expect("built", "shadows", *case)
        write("second/x/y.h", "#undef V\n#define V appears")
        self.expect("built", "appears", *case)

    def test_working_folder_and_response_file(self) -> None:
        self.addCleanup(os.chdir, os.getcwd())
        write("here/flags", "-DV=here")
        write("there/flags", "-DV=there")
        os.chdir("here")
        self.expect("built", "here", "", "@flags")
        os.chdir("../there")
        self.expect("built", "there", "", "@flags")

    def test_environment(self) -> None:
        head = "#if __has_include(<v.h>)\n#include <v.h>\n#endif"
        write("path/v.h", "#define V path")
        self.expect("built", "V", head)
        with patch.dict(os.environ, UNRELATED="1", LD_PRELOAD="missing.so"):
            self.expect("hit", "V", head)
        with patch.dict(os.environ, CPATH="path"):
            self.expect("built", "path", head)
        with patch.dict(os.environ, WAVECC_RTC_FLAGS="-D 'V=flag'"):
            self.expect("built", "flag", head)

    def test_what_is_not_kept(self) -> None:
        head = "#define J(a, b) a##b\nconst char *t = J(__TI, ME__);"
        self.expect("not kept, as it depends on the time", "V", head)
        self.expect("not kept, as it also writes d", "V", "", "-MD", "-MFd")

    def test_log_damage_and_other_processes(self) -> None:
        first = Program("#warning kept").build()
        script = "import hiprtc; hiprtc.Program('#warning kept').build()"
        with patch.dict(os.environ, PYTHONPATH=sys.path[0]):
            subprocess.run([sys.executable, "-c", script], check=True)
        self.assertEqual(last_use(), "hit")
        self.assertEqual(Program("#warning kept").build().log(), first.log())
        for entry in KERNELS.iterdir():
            entry.write_bytes(entry.read_bytes().replace(b"kept", b"lost"))
        again = Program("#warning kept").build()
        self.assertEqual(last_use(), "built")
        self.assertEqual(again.get("Code"), first.get("Code"))


unittest.main()
