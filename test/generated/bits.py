"""Carries, rotations and arithmetic on bytes, which have instructions of their
own that a compiler finds by matching patterns."""

from scope import Code, Motif, Removable, Scope


def operand(s: Scope, kind: str = "u32") -> str:
    def word() -> str:
        return s.pick(s.edge(), s.value(), s.value(), s.uniform())

    return f"join({word()}, {word()})" if kind == "u64" else word()


def operands(s: Scope, kind: str = "u32") -> Code:
    return [f"const {kind} {name} = {operand(s, kind)};" for name in "XYZ"]


def carry_step(s: Scope, kind: str) -> str:
    """Leaves a result in Sum, and replaces Carry by the carry or borrow."""
    verb, sign = s.pick(("add", "+"), ("add", "+"), ("sub", "-"))
    left = s.pick("X", "Z", "Sum", f"(X {sign} Y)", f"(X {sign} Y)")
    right = s.pick("Y", "Z", "0", "0", f"~({kind})0")
    wide, bits = ("u64", 32) if kind == "u32" else ("u128", 64)
    wrapped = "Sum < Old" if verb == "add" else "Old < Sum"
    return s.pick(
        f"Sum = __builtin_{verb}c{'l' * (kind == 'u64')}"
        f"({left}, {right}, Carry, &Carry);",
        f"Carry = __builtin_{verb}_overflow({left}, "
        f"{s.pick('Carry', 'Y')}, &Sum);",
        f"{{ const {kind} Old = {left}; Sum = Old {sign} "
        f"{s.pick('Carry', 'Carry', 'Z')}; Carry = {wrapped}; }}",
        f"{{ const {wide} Wide = ({wide}){left} {sign} {right} {sign} Carry; "
        f"Sum = Wide; Carry = Wide >> {bits} & 1; }}",
    )


def carries(s: Scope) -> Code:
    kind = s.pick("u32", "u32", "u64")
    first = s.pick("X < Z", "Y >= Z", "X + Z < X", "Z & 1", "0")
    code = [*operands(s, kind), f"{kind} Sum = Z, Carry = {first};"]
    for _ in range(s.number(1, 3)):
        code.append(Removable([carry_step(s, kind)]))
        code += [Removable([s.keep("fold(Sum)")])] * s.chance(0.7)
    return [*code, s.keep("fold(Carry)")]


def rotation(s: Scope) -> Code:
    """Also funnel shifts, which take the vacated bits from a second word."""
    kind, bits = s.pick(("u32", 32), ("u64", 64))
    amount = s.pick(s.value(), s.uniform(), s.scalar(), "N",
                    str(s.pick(8, 16, 24, 32, s.number(0, 64))))
    low, narrow = s.pick("X", "Y"), s.pick(8, 16)
    way = s.pick("left", "right")
    choices = [
        f"__builtin_rotate{way}{bits}(X, By)",
        f"__builtin_rotate{way}{narrow}(X, By)",
        f"__builtin_elementwise_fsh{way[0]}(X, Y, ({kind})By)",
        f"X << By % {bits} | X >> -By % {bits}",
        f"By % {bits} ? X << By % {bits} | {low} >> -By % {bits} : X",
        f"X >> By % {bits} | {low} << 1 << ~By % {bits}",
    ]
    if kind == "u32":
        choices += [f"__funnelshift_{way[0]}{s.pick('', 'c')}(X, Y, By)",
                    f"(u32)(join(X, Y) >> By % {s.pick(32, 64)})"] * 2
    else:
        choices.append("(u64)(((u128)X << 64 | Y) >> By % 128)")
    return [*operands(s, kind)[:2], f"const u32 By = {amount};",
            s.keep(f"fold(({kind})({s.pick(*choices)}))")]


def part(word: str, kind: str, place: int) -> str:
    """One of the bytes or halves of a word."""
    return f"({kind})({word} >> {place * int(kind[1:])})"


def dot_product(s: Scope) -> Code:
    """Now and then a term is not quite one of a dot product."""
    bits = s.pick(8, 8, 8, 16)
    kinds = [f"{s.pick('u', 's')}{bits}"] * 2
    if s.chance(0.2):
        kinds = [f"u{bits}", f"s{bits}"]
    total = s.pick("u32", "u32", "u64", "u16")
    factor = "u64" if total == "u64" and s.chance(0.7) else "u32"
    # Parts that are loaded one by one take another route through a compiler.
    is_loaded = s.chance(0.5)
    code: Code = [f"{total} Sum = {s.value_of(total)};"]
    for name, kind in zip("XY", kinds):
        code.append(
            f"const auto *{name} = (const {kind} *)"
            f"__builtin_assume_aligned(&{s.edge()}, 4);"
            if is_loaded else f"const u32 {name} = {operand(s)};")
    places = list(range(32 // bits))
    if s.chance(0.3):
        s.random.shuffle(places)
    odd_one = s.pick(0, 0, 1, 3) if s.chance(0.35) else None
    for number, place in enumerate(places):
        x, y = (
            f"{name}[{at}]" if is_loaded else part(name, kind, at)
            for name, kind, at in zip(
                "XY", kinds, (place, place if s.chance(0.9) else number))
        )
        symbol = s.pick("^", "^", "|", "-") if number == odd_one else "+"
        code.append(Removable([f"Sum {symbol}= ({factor}){x} * {y};"]))
    return [*code, s.keep("fold(Sum)")]


def packed_byte(s: Scope) -> str:
    source = s.pick("X", "Y", "Z")
    byte, other = (part(name, "u8", s.number(0, 3)) for name in (source, "Y"))
    return s.pick(
        byte, byte, byte, part(source, "s8", s.number(0, 3)),
        part(source, "u16", s.number(0, 1)), s.pick("0", "0xff"),
        f"({source} >> {s.number(0, 31)} & {hex(s.pick(15, 0x7f, 0xff00))})",
        f"clamped((s32){source} >> {s.pick(0, 8, 22)}, 0, 255)",
        f"(u8)clamped((s32){source} >> {s.pick(0, 23)}, -128, 127)",
        f"(u8)({byte} {s.pick('+', '-', '*')} {other})",
        f"magnitude({byte} - {other})", f"(({byte} + {other} + 1) >> 1)",
        f"least({byte} + {other}, 255)",
    )


def packing(s: Scope) -> Code:
    word = f"(u32){packed_byte(s)}"
    for place in s.random.sample([1, 2, 3], s.number(1, 3)):
        word = (f"({word} {s.pick('|', '|', '|', '+', '^')} "
                f"((u32){packed_byte(s)} << {8 * place}))")
    mask = hex(s.pick(0xff00ff, 0xffff0000, 0xff0000ff, 0x80808080))
    return [*operands(s), s.keep(s.pick(
        word, word, f"(({word} & {mask}) | (Z & ~{mask}u))",
        f"__builtin_bswap32({word})",
    ))]


def saturation(s: Scope) -> Code:
    """On the parts of a word side by side, or on a whole one."""
    kind = s.pick("u8x4", "s8x4", "u16x2", "s16x2", "u32", "s32")
    x, y = (f"__builtin_bit_cast({kind}, (u32){operand(s)})" for _ in "xy")
    name = s.pick("add_sat", "add_sat", "sub_sat", "sub_sat", "min", "max")
    return [s.keep("__builtin_bit_cast(u32, "
                   f"__builtin_elementwise_{name}({x}, {y}))")]


def limbs(s: Scope) -> Code:
    """Long arithmetic that carries through 64 bits, or nearly does."""
    sign, kind, out = s.pick(
        *[("+", "u64", "Wide >> 32")] * 2, ("-", "u64", "Wide >> 32 & 1"),
        ("-", "u64", "Wide >> 63"), ("-", "s64", "-(Wide >> 32)"),
        (s.pick("+", "-"), "u64", f"Wide >> {s.pick(31, 32, 33)} & 3"),
    )
    first = s.pick("0", "1", f"{s.value()} & 1", f"{s.value()} & 3")
    code: Code = [f"{s.pick('u32', kind)} Carry = {first};"]
    for _ in range(s.number(2, 4)):
        left, right = (s.pick(
            *[operand(s)] * 4, f"{operand(s)} {sign} {operand(s)}", "0", "~0u",
        ) for _ in "lr")
        code.append(Removable([
            f"{{ const {kind} Wide = ({kind})(u32)({left}) {sign} "
            f"(u32)({right}) {s.pick(*[sign] * 9, '+')} ({kind})Carry;",
            s.keep(s.pick(*["(u32)Wide"] * 4, "fold((u64)Wide)")),
            f"Carry = {out}; }}",
        ]))
    return [*code, s.keep("(u32)Carry")]


def shaped_word(s: Scope) -> str:
    """Often the signs of its bytes are known, or some bytes are zero."""
    word = operand(s)
    mask = hex(s.pick(0x0f0f0f0f, 0x7f7f7f7f, 0x08040201, 0x00ff00ff,
                      0xff00ff00, 0xffff))
    return "(u32)" + s.pick(
        word, word, f"({word} & {mask})", f"({word} & {mask})",
        f"(({word} & 0x3f3f3f3f) | {hex(s.pick(0x80808080, 0x80008000))})",
        f"((s32){word} >> {s.pick(8, 16, 24)})", f"({word} << 8)",
        hex(s.pick(0, 0x20202020, 0xf8f8f8f8, 0x80017fff, 0xff00, 0xff)),
    )


def byte_lanes(s: Scope) -> Code:
    """Several operations in a row on the four bytes of a word."""
    def lanes(word: str) -> str:
        return f"__builtin_bit_cast({kind}, {word})"

    code: Code = [f"u32 Word = {shaped_word(s)};"]
    for _ in range(s.number(1, 4)):
        kind = s.pick("u8x4", "s8x4")
        x, y = s.random.sample([lanes("Word"), lanes(shaped_word(s))], 2)
        name = s.pick("add_sat", "sub_sat", "sub_sat", "min", "max")
        # Signed lanes may not wrap.
        symbol = s.pick("==", "!=", "<", "^", *"+-" * 2 * (kind == "u8x4"))
        result = s.pick(f"__builtin_elementwise_{name}({x}, {y})",
                        f"{x} {symbol} {y}")
        code.append(Removable([
            f"Word {s.pick('=', '=', '^=')} __builtin_bit_cast(u32, {result});"
        ]))
    reader = s.pick("Word", "Word", packed_byte(s))
    return [*code, f"const u32 X = Word, Y = Word >> 8, Z = {operand(s)};",
            s.keep(f"(u32){reader}")]


def long_dot_product(s: Scope) -> Code:
    """A loop that the vectorisers rearrange."""
    code: Code = [f"u32 Sum = {s.value()};"]
    kinds = s.pick(("s8", "s8"), ("u8", "u8"), ("u8", "s8"))
    for name, kind in zip("XY", kinds):
        code.append(f"const auto *{name} = (const {kind} *)&{s.edge()} + "
                    f"{s.pick(0, 0, 0, 1, 2)};")
    other = s.pick(*["Y[K]"] * 4, "X[K]", "Y[K ^ 1]", "Y[K / 2]", "(Y[K] + 1)")
    product = s.pick(*["{}"] * 3, "(s16)({})", "(u16)({})")
    return [*code, f"for (u32 K = 0; K < {s.pick(4, 7, 8, 12, 16)}; ++K)",
            f"  Sum += {product.format(f'X[K] * {other}')};", s.keep("Sum")]


def small_table(s: Scope) -> Code:
    """Bytes or halves in registers, at indices that differ between lanes."""
    kind, size = s.pick(("u8", 16), ("u8", 12), ("u8", 32), ("u16", 8))

    def entry() -> str:
        return f"Small[{s.pick(operand(s), str(s.number(0, 31)))} % {size}]"

    is_set = s.chance(0.7)
    code: Code = [f"{kind} Small[{size}]{' = {}' * is_set};"]
    if not is_set:
        return [*code, f"const u32 At = {operand(s)} % {size};",
                f"Small[At] = {s.value()};",
                f"if ({s.condition()}) {entry()} = {s.value()};",
                s.keep("Small[At]")]
    for _ in range(s.number(1, 3)):
        head = s.pick("", f"if ({s.condition()}) ",
                      f"for (u32 K = {s.value()} % 3; K; --K) ")
        code.append(Removable(
            [f"{head}{entry()} {s.pick('=', '+=', '^=')} {s.value()};"]))
    return [*code, s.keep(entry()), s.keep(entry())]


MOTIFS = [
    Motif(carries, 4), Motif(rotation, 3), Motif(dot_product, 3),
    Motif(packing, 3), Motif(saturation, 1.5), Motif(limbs, 2),
    Motif(byte_lanes, 3), Motif(long_dot_product, 1.5),
    Motif(small_table, 1.5),
]
