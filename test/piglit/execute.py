"""Runs piglit cases through HIP's module API, under wavecc-run.

Reads a pickled list of (code object, case) from standard input and prints a
line for each: "result", then why the case failed if it did.
"""

import ctypes
import pickle
import sys
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

from program import Case

# OpenCL kernels are compiled for groups of at most this many work-items.
LARGEST_GROUP = 256
# Fills output buffers, so that a missing store cannot pass as a zero.
UNWRITTEN = b"\xcd"
# HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
SHARED_SIZE = 1


class Failure(Exception):
    pass


@lru_cache(maxsize=None)
def runtime() -> ctypes.CDLL:
    library = ctypes.CDLL("libamdhip64.so.6")
    library.hipGetErrorName.restype = ctypes.c_char_p
    return library


def hip(function: str, *arguments: Any) -> None:
    if status := runtime()[function](*arguments):
        name = runtime().hipGetErrorName(status).decode()
        raise Failure(f"{function}: {name}")


@lru_cache(maxsize=None)
def load(code_object: str) -> ctypes.c_void_p:
    module = ctypes.c_void_p()
    hip("hipModuleLoad", ctypes.byref(module), code_object.encode())
    return module


def choose_group(kernel: ctypes.c_void_p, global_size: list[int]) -> list[int]:
    """A test that leaves the choice open and has local variables lets every
    work-item write the same ones, so it gets groups of one."""
    local_bytes = ctypes.c_int()
    hip("hipFuncGetAttribute", ctypes.byref(local_bytes), SHARED_SIZE, kernel)
    group, room = [], 1 if local_bytes.value else LARGEST_GROUP
    for size in global_size:
        group.append(max(n for n in range(1, room + 1) if size % n == 0))
        room //= group[-1]
    return group


def launch(code_object: str, case: Case, values: list[bytes]) -> None:
    kernel = ctypes.c_void_p()
    hip("hipModuleGetFunction", ctypes.byref(kernel), load(code_object),
        case.kernel.encode())
    group = case.local_size or choose_group(kernel, case.global_size)
    grid = [size // part for size, part in zip(case.global_size, group)]
    unused = [1] * (3 - len(grid))
    hip("hipModuleLaunchKernel", kernel, *grid, *unused, *group, *unused, 0,
        None, (ctypes.c_char_p * len(values))(*values), None)
    hip("hipDeviceSynchronize")


def run(code_object: str, case: Case) -> None:
    if case.has_offset:
        raise Failure("the module API has no global offset")
    with ExitStack() as cleanup:
        buffers: dict[int, ctypes.c_void_p] = {}
        values: dict[int, bytes] = {}

        def upload(index: int, contents: bytes) -> None:
            pointer = buffers[index] = ctypes.c_void_p()
            size = ctypes.c_size_t(len(contents))
            hip("hipMalloc", ctypes.byref(pointer),
                ctypes.c_size_t(size.value + case.spare_bytes))
            cleanup.callback(hip, "hipFree", pointer)
            hip("hipMemcpyHtoD", pointer, contents, size)
            values[index] = bytes(pointer)

        for argument in case.inputs:
            if argument.is_local:
                values[argument.index] = argument.size.to_bytes(8, "little")
            elif argument.is_buffer:
                upload(argument.index, argument.contents())
            else:
                values[argument.index] = argument.contents()
        for argument in case.outputs:
            if argument.index not in buffers:
                upload(argument.index, UNWRITTEN * argument.size)

        launch(code_object, case, [values[i] for i in sorted(values)])

        for argument in case.outputs:
            result = ctypes.create_string_buffer(argument.size)
            hip("hipMemcpyDtoH", result, buffers[argument.index],
                ctypes.c_size_t(argument.size))
            if mismatch := argument.mismatch(result.raw):
                raise Failure(mismatch)


def main() -> None:
    for code_object, case in pickle.load(sys.stdin.buffer):
        try:
            run(code_object, case)
            print("result", flush=True)
        except Failure as failure:
            print("result", failure, flush=True)


if __name__ == "__main__":
    main()
