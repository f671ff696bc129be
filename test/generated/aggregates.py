"""Local structs, unions and arrays of them, accessed across their fields."""

from dataclasses import dataclass

from accesses import SIZES, bulk_between, use, use_punned
from scope import Code, Motif, Removable, Scope

SCALARS = {**SIZES, "float": 4}


@dataclass
class Layout:
    name: str
    size: int
    alignment: int
    # The path to each scalar, with "[N]" for an array of N, and its type.
    fields: list[tuple[list[str | int], str]]
    has_union: bool = False


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def declare_type(s: Scope, code: Code, depth: int = 0) -> Layout:
    is_union, is_packed = s.chance(0.2), s.chance(0.1)
    result = Layout(s.name("Type"), 0, 1, [], is_union)
    members = []
    for number in range(s.number(2, 3)):
        if depth == 0 and s.chance(0.25):
            inner = declare_type(s, code, depth + 1)
        else:
            kind = s.pick("u8", "u16", "u32", "u32", "u32", "u64", "float")
            inner = Layout(kind, SCALARS[kind], SCALARS[kind], [([], kind)])
        count = s.number(2, 3) if inner.size <= 8 and s.chance(0.25) else 0
        path: list[str | int] = [f".F{number}", *([count] if count else [])]
        members.append(f"{inner.name} F{number}{f'[{count}]' * bool(count)};")
        alignment = 1 if is_packed and not inner.fields[0][0] and not count \
            else inner.alignment
        if alignment != inner.alignment:
            members[-1] = f"__attribute__((packed)) {members[-1]}"
        start = 0 if is_union else round_up(result.size, alignment)
        result.size = max(result.size, start + inner.size * max(count, 1))
        result.alignment = max(result.alignment, alignment)
        result.fields += [(path + rest, kind) for rest, kind in inner.fields]
        result.has_union |= inner.has_union
    result.size = round_up(result.size, result.alignment)
    code.append(f"{'union' if is_union else 'struct'} {result.name} "
                f"{{ {' '.join(members)} }};")
    code.append(f"static_assert(sizeof({result.name}) == {result.size});")
    return result


def use_field(s: Scope, element: str, layout: Layout) -> str:
    path, kind = s.pick(*layout.fields)
    place = element + "".join(
        step if isinstance(step, str) else f"[{s.below(step)}]"
        for step in path
    )
    if kind != "float" or s.chance(0.5):
        return use(s, place, kind, writable=kind != "float")
    return f"{place} = __builtin_bit_cast(float, {s.value()});"


def set_every_field(s: Scope, element: str, layout: Layout) -> Code:
    code: Code = []
    for path, kind in layout.fields:
        loops, place = "", element
        for depth, step in enumerate(path):
            if isinstance(step, int):
                counter = f"J{depth}"
                loops += (f"for (u32 {counter} = 0; {counter} < {step}; "
                          f"++{counter}) ")
                step = f"[{counter}]"
            place += step
        code.append(f"{loops}{place} = ({kind})({s.value()} + I);")
    return code


def aggregate(s: Scope) -> Code:
    code: Code = []
    layout = declare_type(s, code)
    count = s.pick(1, 1, 2, 3, 4) if layout.size <= 16 else s.pick(1, 1, 2)
    size = count * layout.size
    alignment = min(layout.alignment, 4)
    names = [s.name("Object") for _ in range(s.pick(1, 1, 2))]
    # Otherwise padding stays uninitialised, and only fields may be read.
    bytes_are_data = layout.has_union or s.chance(0.7)
    for name in names:
        code.append(f"alignas({max(layout.alignment, 4)}) "
                    f"{layout.name} {name}[{count}];")
        if bytes_are_data:
            code.append(s.pick(
                f"__builtin_memset({name}, {s.pick('0', 'V0')}, {size});",
                f"__builtin_memcpy({name}, (u32 *)Far + G + "
                f"{s.number(0, 99)}, {size});",
            ))
        else:
            code += [f"for (u32 I = 0; I < {count}; ++I) {{",
                     *set_every_field(s, f"{name}[I]", layout), "}"]
    if len(names) == 2:
        choice = s.name("Choice")
        code.append(f"{layout.name} *{choice} = "
                    f"{s.condition()} ? {names[0]} : {names[1]};")
        names += [choice, choice]

    def element() -> str:
        return f"{s.pick(*names)}[{s.below(count)}]"

    def operation() -> str:
        name, region = s.pick(*names), s.region(writable=True)
        walk = (f"for (auto *E = {name} + {s.below(count)}; "
                f"E {s.pick('!=', '<')} {name} + {count}; ++E) ")
        choices = [use_field(s, element(), layout)] * 3
        choices.append(walk + use_field(s, "(*E)", layout))
        if not bytes_are_data:
            return s.pick(*choices, f"{element()} = {element()};")
        return s.pick(
            *choices,
            *[use_punned(s, name, size, writable=True)] * 3,
            use_punned(s, f"&{element()}", layout.size, True, alignment),
            bulk_between(s, name, size, s.pick(*names), size),
            bulk_between(s, region.pointer, 4 * region.words, name, size,
                         may_overlap=False),
        )

    for _ in range(s.number(3, 6)):
        guard = f"if {s.condition()} " if s.chance(0.15) else ""
        code.append(Removable([guard + operation()]))
    if bytes_are_data:
        code.append(Removable([
            f"__builtin_memcpy(Mine + 16, {names[0]}, {min(size, 64)});"
            if s.chance(0.3) else use_punned(s, names[0], size, False)
        ]))
    return code


MOTIFS = [Motif(aggregate, 4)]
