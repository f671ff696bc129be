"""Floating point of three widths, where IEEE 754 defines the result."""

from dataclasses import dataclass

from scope import Code, Motif, Removable, Scope

KINDS = ["f32"] * 4 + ["f64", "f64", "f16", "f16"]
INTEGERS = ["s32", "s32", "u32", "u32", "s64", "u64", "u8", "s16"]
FINITE = ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "2.7", "-4.0", "0.1",
          "23.9", "255.0", "6e-8"]
EXTREME = ["__builtin_inf()", "-__builtin_inf()", '__builtin_nan("")', "1e-40",
           "5e-324", "3e38"]
# Of the entries of Edges in Reals.h, the last two are signalling NaNs.
EDGES, QUIET_EDGES = 32, 30
# A number with this bit set is no signalling NaN.
QUIET_BIT = {"f16": 1 << 9, "f32": 1 << 22, "f64": 1 << 51}


def pick_kind(s: Scope) -> str:
    return s.pick(*KINDS)


def launch_constant(s: Scope) -> str:
    """An integer that only a clone knows. It is often 0, 1 or -1."""
    side = s.pick("x", "y", "z")
    return s.pick(
        *[s.scalar()] * 5, f"blockDim.{side}", f"-(s32)blockDim.{side}",
        f"((s32)blockDim.x - {s.block[0] + s.pick(-1, 0, 1, 4)})",
        "threadIdx.z",
    )


@dataclass(frozen=True)
class Reals:
    """Makes expressions of one type."""

    s: Scope
    kind: str
    literals: tuple[str, ...] = (*FINITE, *FINITE, *EXTREME)
    # Whether to keep stock Clang from knowing an operand by chance, as it does
    # x ^ x, T >> 22 or an entry of a constant table whose entries are equal.
    hides_from_stock: bool = False

    def literal(self) -> str:
        return f"({self.kind}){self.s.pick(*self.literals)}"

    def unknown(self, integer: str) -> str:
        return f"({integer} ^ A.Zero)" if self.hides_from_stock else integer

    def edge(self, count: int = QUIET_EDGES) -> str:
        s = self.s
        index = s.pick(f"(T + {s.number(0, 31)})", s.value(), s.value(),
                       s.uniform())
        table = f"Edges{self.kind[1:]}.Values"
        return f"asReal({table}[{self.unknown(index)} % {count}])"

    def datum(self) -> str:
        """A number that no compiler knows."""
        s, bits = self.s, f"u{self.kind[1:]}"
        return s.pick(
            *[self.edge()] * 4,
            f"asReal(({bits})({self.unknown(s.value_of(bits))} | "
            f"{QUIET_BIT[self.kind]}))",
            f"({self.kind}){self.unknown(s.value_of(s.pick(*INTEGERS)))}",
            f"({self.kind})((s8){self.unknown(s.value())} * 0.3f)",
        )

    def late_constant(self, code: Code) -> str:
        """A number that stock Clang does not know, but wavecc may."""
        s, kind = self.s, self.kind
        integer = f"({kind}){launch_constant(s)}"
        if s.chance(0.25):
            return self.from_table(code)
        return s.pick(integer, integer, integer,
                      f"({integer} * ({kind}){s.pick('0.5', '1.7', '-3.0')})",
                      f"({kind}){s.pick('F32', 'F64')}")

    def from_table(self, code: Code) -> str:
        s, name, count = self.s, self.s.name("Numbers"), self.s.number(3, 4)
        index = s.pick(s.variable(), "T", f"(u32){s.scalar()}")
        if s.chance(0.4):
            numbers = [self.literal() for _ in range(count)]
            while len(set(numbers)) == 1 and self.hides_from_stock:
                numbers[-1] = self.literal()
            code.append(f"{self.kind} {name}[] = {{{', '.join(numbers)}}};")
            return f"{name}[{index} % {count}]"
        # A table that is not constant stays a local object.
        entries = ", ".join(f"{{{self.literal()}, V{place}}}"
                            for place in range(count))
        code += [f"struct {{ {self.kind} X; u32 Id; }} {name}[] = "
                 f"{{{entries}}};", s.keep(f"{name}[{index} % {count}].Id")]
        return f"{name}[{index} % {count}].X"

    def operand(self, code: Code) -> str:
        return self.datum() if self.s.chance(0.6) else self.late_constant(code)

    def arithmetic(self, x: str, y: str) -> str:
        """The first operand is never a literal."""
        s, kind = self.s, self.kind
        other = s.pick(y, y, self.literal())
        rounding = s.pick("floor", "ceil", "trunc", "roundeven", "round",
                          "abs")
        choices = [
            *[f"({x} {s.pick('+', '-', '*')} {other})"] * 4,
            f"({x} / {other})", f"({self.literal()} - {x})", f"(-{x})",
            f"({x} * {y} + {self.literal()})",
            f"__builtin_elementwise_{rounding}({x})",
            f"({kind})({pick_kind(s)}){x}",
            f"({kind})(({pick_kind(s)}){x} * {y})",
            self.extremum(x, other),
            self.extremum(self.extremum(x, self.literal()), other),
        ]
        # The host rounds these twice in half precision.
        if kind != "f16":
            choices += [f"__builtin_elementwise_fma({x}, {other}, {y})",
                        f"__builtin_elementwise_sqrt({x})"]
        return s.pick(*choices)

    def extremum(self, x: str, y: str) -> str:
        """Either zero may be the lesser, until a sum makes both positive."""
        suffix = {"f16": "f16", "f32": "f", "f64": ""}[self.kind]
        return (f"(__builtin_{self.s.pick('fmin', 'fmax')}{suffix}({x}, {y}) "
                f"+ ({self.kind})0)")

    def comparison(self, x: str, y: str) -> str:
        s = self.s
        test = f"{x} {s.pick('<', '<=', '>', '>=', '==', '!=')} {y}"
        return s.pick(
            f"({test})", f"({test})", f"!({test})",
            f"{s.pick('', '!')}({x} < {y} || {x} > {y})",
            f"__builtin_isunordered({x}, {y})",
            f"(bool)__builtin_{s.pick('isinf', 'isfinite', 'isnormal')}({x})",
        )

    def variables(self, code: Code) -> list[str]:
        names = [self.s.name("Real") for _ in range(2)]
        values = [self.operand(code), self.operand(code)]
        code += [f"const {self.kind} {name} = {value};"
                 for name, value in zip(names, values)]
        return names

    def formula(self, code: Code) -> str:
        """Declares a short chain of operations, and names the last result."""
        names = self.variables(code)
        for _ in range(self.s.number(1, 3)):
            value = self.arithmetic(names[-1], self.s.pick(*names[:-1]))
            names.append(self.s.name("Real"))
            code.append(f"const {self.kind} {names[-1]} = {value};")
        return names[-1]


def formula(s: Scope) -> Code:
    code: Code = []
    result = Reals(s, pick_kind(s)).formula(code)
    return [*code, s.keep(s.pick(
        *[f"foldReal({result})"] * 2, f"foldReal(({pick_kind(s)}){result})",
        f"fold((u64)inRange<{s.pick(*INTEGERS)}>({result}))",
    ))]


def with_integer(s: Scope, reals: Reals, edges: int) -> str:
    """An operation that a constant may turn into a copy or a negation."""
    return (f"({reals.edge(edges)} {s.pick('*', '*', '+', '+', '-', '/')} "
            f"({reals.kind}){launch_constant(s)})")


def scaling(s: Scope) -> Code:
    value = with_integer(s, Reals(s, pick_kind(s)), EDGES)
    return [s.keep(f"foldReal({value})")]


def selection(s: Scope) -> Code:
    """An arm is often what was compared, which invites a compiler to fold."""
    reals = Reals(s, pick_kind(s))
    code: Code = []
    x, y = reals.variables(code)
    for _ in range(s.number(1, 3)):
        other = s.pick(y, reals.literal(), reals.literal())
        test = reals.comparison(x, other)
        if s.chance(0.2):
            test += f" {s.pick('&&', '||')} {reals.comparison(y, other)}"
        first, second = s.random.sample([x, s.pick(y, f"-{x}"), other], 2)
        code.append(Removable([s.keep(s.pick(
            *[f"foldReal({test} ? {first} : {second})"] * 3, f"({test})",
        ))]))
    return code


def hip_half(s: Scope) -> Code:
    """HIP's class, whose operators are written in its header."""
    reals = Reals(s, "f16")
    code: Code = [f"const __half X = (f32){reals.datum()}, "
                  f"Y = (f32){reals.datum()};"]
    for symbol in s.random.sample(["<", "<=", ">", ">=", "==", "+", "-", "*"],
                                  2):
        code.append(Removable([s.keep(f"foldReal((f32)(X {symbol} Y))")]))
    return code


def shared_divisor(s: Scope) -> Code:
    reals = Reals(s, "f32")
    code: Code = []
    divisor = s.pick(reals.operand(code), reals.datum(), reals.literal())
    code.append(f"const f32 Divisor = {divisor};")
    for _ in range(s.number(1, 3)):
        head = s.pick("", "", f"for (u32 K = {s.value()} % 3; K; --K) ")
        quotient = f"foldReal({reals.datum()} / Divisor)"
        code.append(Removable([head + s.keep(quotient)]))
    return code


def bfloat_rounding(s: Scope) -> Code:
    """As HIP's headers round, or with one constant changed."""
    def usually(right: int, *wrong: int) -> str:
        return hex(right if s.chance(0.93) else s.pick(*wrong))

    def bfloat() -> str:
        return f"asReal({s.pick(edge(), s.edge())} & 0xffff0000)"

    def edge() -> str:
        return f"fold({Reals(s, 'f32').edge(EDGES)})"

    is_computed = s.chance(0.4)
    word = (f"fold({bfloat()} {s.pick('+', '*')} "
            f"{s.pick(bfloat(), bfloat(), f'asReal({s.edge()})')})"
            if is_computed else
            s.pick(edge(), s.edge(), f"({edge()} ^ {s.edge()} >> 15)"))
    return [
        f"u32 Bits = {word};",
        f"if (~Bits & {usually(0x7f800000, 0x7f000000)})",
        f"  Bits += {usually(0x7fff, 0x8000)} + (Bits >> 16 & 1);",
        f"else if (Bits & {usually(0xffff, 0x7fff)})",
        f"  Bits |= {usually(0x10000, 0x400000)};",
        # The host may compute another NaN.
        s.keep("foldReal(asReal(Bits & 0xffff0000))" if is_computed
               else f"(Bits >> {usually(16, 15)})"),
    ]


def half_extrema(s: Scope) -> Code:
    """As HIP's __hmax and __hmin choose, or with another answer for NaN."""
    def half() -> str:
        return f"(u16)fold({Reals(s, 'f16').edge(EDGES)})"

    def usually(right: str) -> str:
        return right if s.chance(0.93) else s.pick("X", "Y", "0", "0xfe00")

    code: Code = [f"u16 Best = {half()};"]
    for _ in range(s.number(1, 3)):
        x, y = s.random.sample(["Best", half()], 2)
        code.append(Removable([
            "Best = [](u16 X, u16 Y) -> u16 {",
            "  const bool NanX = (X & 0x7fff) > 0x7c00, "
            "NanY = (Y & 0x7fff) > 0x7c00;",
            f"  if (NanX && !NanY) return {usually('Y')};",
            f"  if (!NanX && NanY) return {usually('X')};",
            f"  if (NanX && NanY) return {usually('0x7fff')};",
            f"  return asReal(X) {s.pick('>', '>', '<', '>=')} asReal(Y) ? "
            f"{s.pick('X : Y', 'Y : X')};",
            f"}}({x}, {y});",
            *[s.keep("Best")] * s.chance(0.3),
        ]))
    return [*code, s.keep("Best")]


MOTIFS = [
    Motif(formula, 6), Motif(scaling, 2), Motif(selection, 4),
    Motif(hip_half, 0.7), Motif(shared_divisor, 1.5),
    Motif(bfloat_rounding, 1.5), Motif(half_extrema, 1.5),
]
