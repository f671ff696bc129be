"""Kernels whose addresses follow from their ids and their scalar arguments.

They read anywhere in Far, and nothing here keeps them defined: the host drops
each launch that overflows, divides by zero, leaves Far or loops for too long.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from scope import Code, Removable, Scope

# In the order of Interface.h.
SCALARS = {
    "S8": "s8", "S32a": "s32", "S32b": "s32", "U16": "u16", "S16": "s16",
    "S32c": "s32", "S64": "s64", "U32a": "u32", "U32b": "u32", "U64": "u64",
    "Flag": "bool", "U8": "u8",
}
KINDS = ["s32"] * 6 + ["u32"] * 4 + ["s64", "u64"] * 2 + ["s16", "u16", "u8"]
# A small grid then reaches offsets that otherwise take a large one.
LARGE = [1 << 20, 1 << 24, 1 << 26, 1 << 27, 100_000_000, 1 << 28, 1 << 29,
         (1 << 30) - 1, 1 << 30, (1 << 31) - 300, (1 << 31) - 1]
# A pointer's type, and the word that is read of what it points to.
ELEMENTS = [("u8", ""), ("u8", ""), ("u16", ""), ("u32", ""), ("u32", ""),
            ("u32", ""), ("u64", ""), ("Triple", ".Y")]


@dataclass(frozen=True)
class Offsets:
    s: Scope
    scalars: tuple[str, ...]
    # Those that may differ between lanes or trips, innermost last.
    locals: tuple[str, ...] = ()
    # The usual type of this kernel's indices.
    usual: str = "s32"
    depth: int = 0
    exits: tuple[str, ...] = ("{ Own[EVERY_THREAD] = V; return; }",)

    def kind(self) -> str:
        return self.usual if self.s.chance(0.6) else self.s.pick(*KINDS)

    def scalar(self) -> str:
        return self.s.pick(*self.scalars)

    def constant(self) -> str:
        s = self.s
        return str(s.pick(1, 2, 3, s.number(1, 9), s.number(1, 300), 64, 2048,
                          s.pick(*LARGE, 5000, 70000, 70000)))

    def uniform(self) -> str:
        s = self.s
        side = s.pick("x", "x", "x", "y", "z")
        of_launch = s.pick("blockIdx", "blockIdx", "blockDim", "gridDim")
        return s.pick(
            *[self.scalar()] * 7, self.constant(), self.constant(),
            f"({self.kind()}){of_launch}.{side}",
            f"(({self.kind()})blockIdx.{side} * {s.pick(*LARGE[:8])})",
            f"({self.scalar()} {s.pick('+', '-', '*')} {self.scalar()})",
            f"({self.scalar()} {s.pick('+', '-', '*')} {self.constant()})",
        )

    def limit(self) -> str:
        """As an unsigned number, a difference may be very large."""
        return self.s.pick(self.scalar(), self.scalar(),
                           f"(u32)({self.scalar()} - {self.s.number(1, 5)})")

    def identity(self) -> str:
        s = self.s
        side = s.pick("x", "x", "x", "x", "y", "y", "z")
        return f"({self.kind()})" + s.pick(
            f"threadIdx.{side}", f"threadIdx.{side}",
            f"(blockIdx.{side} * blockDim.{side} + threadIdx.{side})",
            f"(blockIdx.x * {self.scalar()} + threadIdx.x)",
            f"(threadIdx.x {s.pick('/', '%')} {s.pick(32, 'warpSize')})",
        )

    def lane(self) -> str:
        if self.locals and self.s.chance(0.8):
            return self.s.pick(self.locals[-1], self.s.pick(*self.locals))
        return self.identity()

    def any(self, size: int) -> str:
        return self.uniform() if self.s.chance(0.65) else self.index(size)

    def test(self, left: str) -> str:
        s = self.s
        symbol = s.pick("<", "<", "<", "<=", ">", ">=", ">=", "!=", "==")
        cast = f"({self.kind()})" if s.chance(0.25) else ""
        return f"{cast}{left} {symbol} {s.pick(*[self.any(0)] * 5, '0')}"

    def index(self, size: int) -> str:
        """An expression of about so many operations, which varies by lane."""
        s = self.s
        if size <= 0:
            return self.lane()
        x, y = self.index(size - 1), self.any(size - 2)
        if s.chance(0.55):
            return s.pick(
                f"({x} + {y})", f"({x} + {y})", f"({x} - {y})", f"({y} - {x})",
                f"({x} * {y})", f"({x} * {y} + {self.any(size - 2)})",
                f"({x} {s.pick('+', '-')} {self.constant()})",
            )
        divisor = s.pick(self.scalar(), self.scalar(), self.constant(),
                         f"({y} + 1)")
        mask = s.pick(7, 1023, -4, -64, 0x7fffffff, 0x3ffffff0, 0xfffffffe)
        return s.pick(
            f"({x} / {divisor})", f"({x} % {divisor})",
            f"({y} {s.pick('/', '%')} ({x} + 1))",
            f"({x} >> {s.pick(1, 2, 5, 20, 31)})",
            f"({x} << {s.pick(1, 2, 8, 22, 28)})",
            f"({x} & {s.pick(mask, y, f'({y} - 1)')})",
            f"({x} {s.pick('|', '^')} {y})", f"least({x}, {y})",
            f"most({x}, {s.pick(y, '0')})",
            s.pick(f"magnitude({x} - {y})", f"(-{x})", f"(~{x})"),
            f"({self.kind()}){x}", f"({s.pick(*KINDS)}){x}",
            f"({self.test(self.lane())} ? {x} : {y})",
        )

    def with_local(self, name: str) -> Offsets:
        return replace(self, locals=(*self.locals, name))

    def inner(self, *exits: str) -> Offsets:
        return replace(self, depth=self.depth + 1, exits=(*self.exits, *exits))


def read(place: str) -> Removable:
    return Removable([f"V = V * 5 + PEEK({place});"])


def loads(o: Offsets) -> Code:
    s = o.s
    element, member = s.pick(*ELEMENTS)
    pointer = f"((const {element} *)Far)"
    if s.chance(0.25):
        pointer = f"({pointer} {s.pick('+', '+', '-')} {o.any(1)})"
    elif s.chance(0.1):
        pointer = f"((const {element} (*)[100])Far)[{o.any(1)}]"
    index = o.index(s.pick(0, 0, 1, 1, 2, 3))
    others = [f"{index} {s.pick('+', '-')} {s.pick(o.constant(), o.scalar())}"
              for _ in range(s.pick(0, 0, 0, 1, 2))]
    return [read(f"{pointer}[{i}]{member}") for i in (index, *others)]


def row(o: Offsets) -> Code:
    """Neighbours whose indices may wrap between one and the next."""
    s, first = o.s, o.s.name("X")
    element, member = s.pick(*ELEMENTS)
    start, step = s.pick(0, 0, -3, -9, 5), s.pick(1, 1, 1, -1, 2, 31)
    edge = s.pick(0, 0, 0x7ffffff0, 0x7fffffe0, 0x80000004)
    pointer = f"((const {element} *)Far)"
    return [f"u32 {first} = (u32){o.index(s.pick(0, 1, 2))} + {edge}u;"] + [
        read(f"{pointer}[(s32)({first} + {start + step * k})]{member}")
        for k in range(s.number(7, 10))
    ]


def local(o: Offsets) -> Code:
    s, name = o.s, o.s.name("X")
    value = o.index(s.number(1, 3))
    if s.chance(0.15):
        loaded = f"PEEK(((const u32 *)Far)[{o.lane()}])"
        value = f"({o.kind()}){loaded}" + s.pick("", f" % {o.scalar()}")
    code: Code = [f"{o.kind()} {name} = {value};"]
    if s.chance(0.2):
        code.append(Removable([
            f"if ({o.test(name)}) {{", *loads(o.with_local(name)),
            f"{name} = {o.with_local(name).index(1)};", "}",
        ]))
    o = o.with_local(name)
    if s.chance(0.3):
        code.append(Removable([f"V = V * 5 + fold((u64){name});"]))
    return [*code, Removable(check(o)) if s.chance(0.5) else statement(o)]


def check(o: Offsets) -> Code:
    s, x = o.s, o.lane()
    test = s.pick(
        *[f"{x} < {o.limit()}"] * 2,
        o.test(x), o.test(f"({x} + {o.constant()})"),
        f"{x} >= {s.pick('0', o.uniform())} && {x} < {o.uniform()}",
        f"{o.test(x)} {s.pick('&&', '||')} {o.test(o.lane())}",
    )
    if s.chance(0.25):
        return [Removable([f"if (!({test})) {s.pick(*o.exits)}"]),
                *statements(o.inner())]
    other: Code = ["} else {", statement(o.inner())] if s.chance(0.3) else []
    return [f"if ({test}) {{", *statements(o.inner()), *other, "}"]


def counting(o: Offsets, i: str) -> tuple[str, str, str]:
    """A counter's first value, its test and its step."""
    s = o.s
    start = s.pick("0", o.uniform(), o.lane(), o.lane(), o.index(1))
    limit = s.pick(o.scalar(), o.limit(), o.limit(), o.any(1),
                   f"({start} + {s.pick(o.scalar(), s.number(2, 9))})")
    step = s.pick("1", "1", "2", "4", o.scalar(), o.scalar(), o.uniform(),
                  "blockDim.x", "blockDim.x * gridDim.x", f"{o.lane()} + 1",
                  *[str(s.pick(*LARGE[3:9]))] * 3)
    ahead = s.pick(*[i] * 5, f"{i} + {o.uniform()}", f"({o.kind()}){i}")
    unit = s.pick(1, 1, 2, 3, 4)
    return s.pick(
        *[(start, f"{ahead} < {limit}", f"{i} += {step}")] * 5,
        (start, f"{i} {s.pick('<', '<', '<=')} {limit}",
         f"{i} = {i} < {limit} - {step} ? {i} + {step} : {limit}"),
        (start, f"{ahead} <= {limit}", f"{i} += {step}"),
        (start, f"{i} != {limit}", f"{i} += {unit}"),
        (limit, f"{i} != {start}", f"{i} -= {unit}"),
        *[(limit, f"{ahead} {s.pick('>', '>=')} {start}", f"{i} -= {step}")]
        * 2,
        (limit, f"{i} > 0", f"{i} {s.pick('>>= 1', '/= 2', '/= 7')}"),
        (s.pick("1", o.scalar()), f"{i} < {limit}",
         f"{i} <<= {s.pick(1, 1, 4)}"),
    )


def loop(o: Offsets) -> Code:
    """Beside the counter, an index or a pointer may move on each trip."""
    s, i, follower = o.s, o.s.name("I"), o.s.name("Next")
    start, test, step = counting(o, i)
    code: Code = [f"{o.kind()} {i} = {start};"]
    after, moves = o.with_local(i), list[Removable]()
    if s.chance(0.5):
        move = f"{follower} {s.pick('+=', '+=', '-=')} {after.any(0)};"
        if s.chance(0.2):
            move = f"if ({after.test(i)}) {move}"
        moves.append(Removable([move]))
        if s.chance(0.4):
            code.append(f"const u32 *{follower} = (u32 *)Far + {o.index(1)};")
            moves.insert(0, read(f"{follower}[{s.pick('0', o.any(0))}]"))
        else:
            code.append(f"{o.kind()} {follower} = {o.any(1)};")
            after = after.with_local(follower)
    # An inner loop may move what an outer one does.
    if o.locals and s.chance(0.15):
        moves.append(Removable([f"{s.pick(*o.locals)} += {o.uniform()};"]))
    body = [*statements(after.inner("break;", "continue;")), *moves]
    if s.chance(0.15):
        code += ["do {", "TRIP;", *body, f"}} while ({step}, {test});"]
    elif s.chance(0.25):
        code += [f"for (;; {step}) {{", "TRIP;", *body,
                 f"if (!({test})) break;", "}"]
    else:
        code += [f"for (; {test}; {step}) {{", "TRIP;", *body, "}"]
    return code + (loads(after) if s.chance(0.25) else [])


def statement(o: Offsets) -> Removable:
    o.s.budget.statements -= 1
    make = row if o.s.chance(0.1) else loads
    if o.depth < 3 and o.s.budget.statements > 0:
        make = o.s.pick(loads, local, local, local, check, loop, loop, loop)
    return Removable(["{", *make(o), "}"])


def statements(o: Offsets) -> Code:
    return [statement(o) for _ in range(o.s.pick(1, 1, 1, 2))]


def body(s: Scope) -> Code:
    names = s.random.choices(list(SCALARS),
                             [1, 4, 4, 1, 1, 4, 3, 3, 3, 3, 0.3, 1],
                             k=s.number(1, 4))
    o = Offsets(s, tuple(s.pick("", "", "M.") + name for name in names),
                usual=s.pick("s32", "s32", "s32", "u32", "u32", "u64", "s64"))
    return [
        "u32 V = 0;",
        *statements(o),
        "Own[EVERY_THREAD] = V;",
    ]
