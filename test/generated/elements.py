"""Offset kernels that work element by element, as coarsening wants them.

Their indices mostly step by one from thread to thread, and pass through the
quotients, remainders and masks that a group of threads may or may not share.
"""

from __future__ import annotations

from dataclasses import dataclass

import offsets
from offsets import Offsets
from scope import Code, Removable, Scope

BLOCKS = [
    (64, 1, 1), (64, 1, 1), (128, 1, 1), (256, 1, 1), (32, 1, 1), (8, 1, 1),
    (192, 1, 1), (16, 4, 1), (16, 5, 1), (64, 2, 1), (4, 4, 4), (1, 64, 1),
    (1, 32, 3),
]
# The most threads of a launch, and so the elements of a plane of Own.
PLANE = 3072


@dataclass(frozen=True)
class Elements(Offsets):
    exits: tuple[str, ...] = ("return;", "goto Done;")

    def identity(self) -> str:
        side = "y" if self.s.block[0] == 1 else "x"
        return f"({self.kind()})" + self.s.pick(
            *[f"(blockIdx.x * blockDim.{side} + threadIdx.{side})"] * 3,
            f"threadIdx.{side}", "EVERY_THREAD")

    def width(self) -> str:
        """Often a multiple of a group's size."""
        s = self.s
        return s.pick(*[self.scalar()] * 3, f"({self.scalar()} * 4)",
                      f"({self.scalar()} * {self.scalar()})",
                      str(s.pick(2, 4, 6, 8, 16, 24, 64)))

    def index(self, size: int) -> str:
        s = self.s
        if size <= 0 or s.chance(0.1):
            return super().index(size)
        x, width = self.index(size - 1), self.width()
        # These make an index wrap in the middle of a group.
        edge = s.pick(125, 250, 32765, 65530, (1 << 31) - 70, (1 << 32) - 67)
        return s.pick(
            f"({x} + {self.uniform()})", f"({x} - {self.uniform()})",
            f"({x} {s.pick('+', '-')} {s.number(1, 70)})", f"({x} + {width})",
            f"({x} - {width})", f"({x} / {width})", f"({x} % {width})",
            f"({x} / {width} * {self.scalar()} + {x} % {width})",
            f"({x} - {x} / {width} * {width})",
            f"({x} >> {s.number(1, 5)})", f"({x} & {s.pick(1, 3, 7, 31, -4)})",
            f"({x} {s.pick('|', '^')} {s.pick(1, 2, 16, width)})",
            f"({self.kind()}){x}", f"({s.pick('s8', 'u8', 's16')}){x}",
            f"({s.pick(*offsets.KINDS)})((u32){x} + {edge}u)",
            f"({self.uniform()} > 3 ? {x} : {self.lane()})",
        )


def store(o: Elements, plane: int) -> Code:
    """Each element of the plane has one writer."""
    s = o.s
    element = s.pick("u8", "u16", "u32", "u32")
    start = f"Own + {plane * (PLANE + 2)}"
    pointer = f"(({element} *)({start}) + {s.number(0, 1)})"
    write = s.pick("=", "=", "^=")
    if s.chance(0.3):
        i = s.name("I")
        limit = s.pick(f"{o.scalar()} % {PLANE}",
                       f"least({o.width()}, {PLANE})", "1000", "1023")
        step = " * ".join(f"{size}.{side}" for size in ("gridDim", "blockDim")
                          for side in "xyz")
        return [f"for (s32 {i} = EVERY_THREAD; {i} < (s32)({limit})"
                f" && {i} < {PLANE}; {i} += {step}) {{", "TRIP;",
                *offsets.loads(o.with_local(i)),
                f"{pointer}[{i}] {write} V;", "}"]
    test = f"if ({o.test(o.identity())}) " if s.chance(0.6) else ""
    return [f"{test}{pointer}[EVERY_THREAD] {write} V;"]


def body(s: Scope) -> Code:
    names = s.random.choices(["S32a", "S32b", "U32a", "S64", "U16", "U8"],
                             [4, 4, 3, 2, 1, 1], k=s.number(1, 3))
    o = Elements(s, tuple(s.pick("", "", "M.") + name for name in names),
                 usual=s.pick("s32", "s32", "u32", "u64", "s64"))
    code: Code = ["u32 V = threadIdx.x + 999 * blockIdx.x + gridDim.x;"]
    for plane in range(1, s.number(2, 4)):
        code += [offsets.statement(o), Removable(store(o, plane))]
    return [*code, "Done:", "Own[EVERY_THREAD] = V;"]
