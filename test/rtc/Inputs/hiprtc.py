"""Calls the libhiprtc that the variable HIPRTC names."""

import os
from collections.abc import Mapping, Sequence
from ctypes import CDLL, Array, byref, c_char_p, c_size_t, c_void_p
from ctypes import addressof, c_int, create_string_buffer, string_at

lib = CDLL(os.environ["HIPRTC"])
lib.hiprtcGetErrorString.restype = c_char_p

SUCCESS, CREATION, INPUT, PROGRAM, OPTION, COMPILATION = 0, 2, 3, 4, 5, 6
BAD_NAME, LINKING = 10, 100
BITCODE, BUNDLE, ARCHIVE = 100, 101, 102
ERROR_LOG, ERROR_LOG_SIZE, WORDS, WORD_COUNT = 5, 6, 10000, 10001

TARGET = "--offload-arch=gfx942"
# Most tests need neither HIP's declarations nor its libraries, which are slow.
BARE = ["--hiprtc-no-builtin-header", "-nogpuinc", "-nogpulib"]
GLOBAL = "__attribute__((global))"
DEVICE = "__attribute__((device))"


def texts(items: Sequence[str]) -> "Array[c_char_p]":
    return (c_char_p * len(items))(*(item.encode() for item in items))


class Program:
    def __init__(
        self,
        source: str,
        headers: Mapping[str, str] = {},
        name: str = "prog.cu",
    ) -> None:
        self.handle = c_void_p()
        status = lib.hiprtcCreateProgram(
            byref(self.handle),
            source.encode(),
            name.encode(),
            len(headers),
            texts(list(headers.values())),
            texts(list(headers)),
        )
        assert status == SUCCESS

    def compile(self, *words: str) -> int:
        call = lib.hiprtcCompileProgram
        return int(call(self.handle, len(words), texts(words)))

    def build(self, *words: str) -> "Program":
        """Compiles for TARGET with BARE, which must succeed."""
        assert self.compile(TARGET, *BARE, *words) == SUCCESS, self.log()
        return self

    def get(self, part: str) -> bytes:
        size = c_size_t()
        call = getattr(lib, f"hiprtcGet{part}Size")
        assert call(self.handle, byref(size)) == SUCCESS
        buffer = create_string_buffer(size.value)
        assert getattr(lib, f"hiprtcGet{part}")(self.handle, buffer) == SUCCESS
        return buffer.raw

    def log(self) -> str:
        return self.get("ProgramLog").decode()

    def add_name(self, expression: str) -> int:
        call = lib.hiprtcAddNameExpression
        return int(call(self.handle, expression.encode()))

    def lowered(self, expression: str) -> str | None:
        name = c_char_p()
        call = lib.hiprtcGetLoweredName
        status = call(self.handle, expression.encode(), byref(name))
        assert status == (SUCCESS if name.value else BAD_NAME)
        return name.value.decode() if name.value else None


def link(*inputs: tuple[int, bytes], words: Sequence[str] = ()) -> bytes | str:
    """The code object, or else the log."""
    log = create_string_buffer(1000)
    pointers = texts(words)
    names = (c_int * 4)(ERROR_LOG, ERROR_LOG_SIZE, WORDS, WORD_COUNT)
    values = (c_void_p * 4)(
        addressof(log), len(log), addressof(pointers), len(words)
    )
    state, code, size = c_void_p(), c_void_p(), c_size_t()
    assert lib.hiprtcLinkCreate(4, names, values, byref(state)) == SUCCESS
    for kind, data in inputs:
        status = lib.hiprtcLinkAddData(
            state, kind, data, c_size_t(len(data)), b"part", 0, None, None
        )
        assert status == SUCCESS
    status = lib.hiprtcLinkComplete(state, byref(code), byref(size))
    assert status == (LINKING if log.value else SUCCESS)
    linked = string_at(code, size.value)
    assert lib.hiprtcLinkDestroy(state) == SUCCESS
    return log.value.decode() if status else linked
