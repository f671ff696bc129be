"""Errors, options, headers, logs, name expressions and links."""

import os
import subprocess
import unittest
from ctypes import byref, c_int, c_size_t, c_void_p
from pathlib import Path
from unittest.mock import patch

import hiprtc as rtc
from hiprtc import BARE, DEVICE, GLOBAL, TARGET, Program, lib, link, texts

KERNEL = f'extern "C" {GLOBAL} void k(int *p) {{ *p = 1; }}'
CALLER = f"""{DEVICE} int f();
extern "C" {GLOBAL} void k(int *p) {{ *p = f(); }}"""
CALLEE = f"{DEVICE} int f() {{ return 42; }}"


class Errors(unittest.TestCase):
    def test_creation(self) -> None:
        out, one = byref(c_void_p()), texts(["a"])
        create = lib.hiprtcCreateProgram
        self.assertEqual(create(None, b"", None, -1, None, None), rtc.PROGRAM)
        for arguments in [
            (b"x", None, -1, None, None),
            (b"x", None, 1, None, one),
            (b"x", None, 1, one, None),
            (b"x", None, 1, texts([""]), one),
            (b"", None, 0, None, None),
            (None, None, 0, None, None),
        ]:
            self.assertEqual(create(out, *arguments), rtc.INPUT, arguments)

    def test_before_and_after(self) -> None:
        program, size = Program(KERNEL), byref(c_size_t())
        handle = program.handle
        self.assertEqual(program.get("Code") + program.get("ProgramLog"), b"")
        self.assertEqual(lib.hiprtcGetBitcodeSize(handle, size), rtc.PROGRAM)
        self.assertEqual(lib.hiprtcGetBitcodeSize(None, None), rtc.INPUT)
        self.assertEqual(lib.hiprtcCompileProgram(handle, 1, None), rtc.INPUT)
        self.assertEqual(program.add_name(""), rtc.INPUT)
        self.assertEqual(program.add_name("k"), rtc.SUCCESS)
        self.assertIsNone(program.lowered("k"))
        self.assertEqual(lib.hiprtcDestroyProgram(None), rtc.INPUT)
        self.assertEqual(lib.hiprtcDestroyProgram(byref(handle)), rtc.SUCCESS)
        self.assertEqual(lib.hiprtcDestroyProgram(byref(handle)), rtc.PROGRAM)
        self.assertEqual(program.compile(), rtc.PROGRAM)

    def test_links(self) -> None:
        state, create = c_void_p(), lib.hiprtcLinkCreate
        self.assertEqual(create(1, None, None, byref(state)), rtc.INPUT)
        names, null = byref(c_int(rtc.ERROR_LOG)), byref(c_void_p())
        self.assertEqual(create(1, names, null, byref(state)), rtc.OPTION)
        self.assertEqual(create(0, None, None, byref(state)), rtc.SUCCESS)
        add, rest = lib.hiprtcLinkAddFile, (b"missing", 0, None, None)
        self.assertEqual(add(state, 1, *rest), rtc.INPUT)
        self.assertEqual(add(state, rtc.BITCODE, *rest), rtc.CREATION)
        self.assertEqual(lib.hiprtcLinkDestroy(state), rtc.SUCCESS)
        self.assertEqual(add(state, rtc.BITCODE, *rest), rtc.INPUT)
        self.assertEqual(lib.hiprtcLinkDestroy(state), rtc.INPUT)

    def test_texts(self) -> None:
        name = lib.hiprtcGetErrorString(rtc.LINKING)
        self.assertEqual(name, b"HIPRTC_ERROR_LINKING")
        major, minor = c_int(), c_int(1)
        self.assertEqual(lib.hiprtcVersion(byref(major), byref(minor)), 0)
        self.assertEqual((major.value, minor.value), (9, 0))


class Compiles(unittest.TestCase):
    def refuse(self, program: Program, why: str, *words: str) -> None:
        self.assertEqual(program.compile(*BARE, *words), rtc.COMPILATION)
        self.assertIn(why, program.log())
        self.assertEqual(program.get("Code"), b"")

    def test_targets(self) -> None:
        program = Program(KERNEL)
        words = ["-hip-pch", "", "--gpu-architecture=gfx906:xnack-"]
        self.assertEqual(program.compile(*BARE, *words), rtc.SUCCESS)
        self.assertIn(b"amdhsa--gfx906:xnack-", program.get("Code"))
        self.refuse(program, "one GPU", TARGET, "--offload-arch=gfx90a")
        self.refuse(program, "unknown target", "--gpu-architecture=sm_80")
        if not os.path.exists("/dev/kfd"):
            self.refuse(program, "no target is given")

    def test_headers_and_log(self) -> None:
        program = Program(
            '#include "a/b.h"\n#include <../up.h>\nint x = y;',
            {"a/b.h": '#include "c.h"', "a/c.h": "#warning w", "../up.h": ";"},
            name="-odd name;$(x).txt",
        )
        self.refuse(program, "\na/c.h:1:2: warning: w", TARGET)
        self.assertIn("\n-odd name;$(x).txt:3:9: error: use of", program.log())
        self.assertNotIn(os.environ["TMPDIR"], program.log())

    def test_options(self) -> None:
        source = 'static_assert(__cplusplus == 201402 && A + B == 3, "");'
        variables = {
            "HIPRTC_COMPILE_OPTIONS_APPEND": "-DA=1  -DB=9",
            "HIPCC_COMPILE_FLAGS_APPEND": "-DA=7",
        }
        with patch.dict(os.environ, variables):
            program = Program(source, name="x" * 999).build("-UB", "-D", "B=2")
        self.assertEqual(program.log(), "")

    def test_dump(self) -> None:
        usual, dump = os.dup(2), ["-mllvm", "-print-after=dse"]
        with open("errors", "w") as errors:
            os.dup2(errors.fileno(), 2)
            Program(KERNEL).compile(TARGET, *BARE, *dump)
            os.dup2(usual, 2)
        self.assertIn("IR Dump After DSE", Path("errors").read_text())

    def test_names(self) -> None:
        source = f"""namespace n {{ {DEVICE} int v; }}
        static {DEVICE} int hidden;
        template <class T, int N> {GLOBAL} void t(T *p) {{ *p = hidden++; }}
        {GLOBAL} void o(int) {{}}
        {GLOBAL} void o(char) {{}}"""
        names = {
            "t<float, 1 + 2>": "_Z1tIfLi3EEvPT_",
            "&n::v": "_ZN1n1vE",
            "static_cast<void (*)(char)>(o)": "_Z1oc",
            "hidden": "_ZL6hidden",
        }
        for mode in [["-Werror=old-style-cast"], ["-fgpu-rdc"]]:
            program = Program(source)
            for expression in names:
                self.assertEqual(program.add_name(expression), rtc.SUCCESS)
            program.build(*mode)
            self.assertEqual({e: program.lowered(e) for e in names}, names)
            self.assertEqual(program.lowered("n::v"), "_ZN1n1vE")
            self.assertIsNone(program.lowered("t<int, 3>"))
        program.add_name("nothing")
        self.refuse(program, "undeclared identifier 'nothing'", TARGET)


class Links(unittest.TestCase):
    def test_links(self) -> None:
        caller = Program(CALLER).build("-fgpu-rdc").get("Bitcode")
        callee = Program(CALLEE).build("-fgpu-rdc").get("Bitcode")
        first = (rtc.BITCODE, caller)
        code = link(first, (rtc.BITCODE, callee))
        assert isinstance(code, bytes), code
        Path("linked.hsaco").write_bytes(code)

        Path("f.bc").write_bytes(callee)
        for command in [
            "clang-offload-bundler -type=bc -compress -input=f.bc -output=f.b"
            " -targets=hip-amdgcn-amd-amdhsa--gfx942",
            "llvm-ar rc f.a f.b",
            "llvm-dis f.bc",
        ]:
            subprocess.run(command.split(), check=True)
        for kind, name in [(rtc.BUNDLE, "f.b"), (rtc.ARCHIVE, "f.a")]:
            second = (kind, Path(name).read_bytes())
            self.assertEqual(link(first, second), code)
        text = (rtc.BITCODE, Path("f.ll").read_bytes())
        self.assertIsInstance(link(first, text, words=["-nogpulib"]), bytes)

        other = ["--offload-arch=gfx90a"]
        self.assertRegex(str(link(first)), r"undefined .*f\(\)")
        self.assertIn("no code for gfx90a", str(link(first, words=other)))
        self.assertIn("not bitcode", str(link((rtc.BITCODE, code))))
        self.assertIn("'part'", str(link((rtc.BITCODE, caller[:100]))))
        self.assertIn("nothing to link", str(link()))


unittest.main()
