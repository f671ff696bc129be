"""Single accesses of every kind, through whatever pointers are in scope."""

from scope import Code, Motif, Region, Removable, Scope

SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8, "u32x2": 8, "u32x4": 16}


def word(s: Scope, region: Region) -> str:
    return f"{region.pointer}[{s.below(region.words)}]"


def punned(s: Scope, pointer: str, size: int, alignment: int = 4) -> str:
    """An lvalue of any type that lies anywhere in so many bytes."""
    kind = s.pick(*(kind for kind in SIZES if SIZES[kind] <= size))
    step = s.pick(1, 2, 4, 4, 4, SIZES[kind], SIZES[kind], 12)
    places = min((size - SIZES[kind]) // step + 1, s.pick(3, 8, 99))
    alignment = min(alignment, step & -step, SIZES[kind])
    return (f"*(any_{kind}_{alignment} *)"
            f"((u8 *){pointer} + {step} * {s.below(places)})")


def use(s: Scope, place: str, kind: str, writable: bool) -> str:
    """Reads, writes or updates an lvalue."""
    if not writable or s.chance(0.45):
        return s.keep(f"fold({place})")
    return f"{place} {s.pick('=', '+=', '^=')} {s.value_of(kind)};"


def use_punned(s: Scope, pointer: str, size: int, writable: bool,
               alignment: int = 4) -> str:
    place = punned(s, pointer, size, alignment)
    return use(s, place, place.split("_")[1], writable)


def plain(s: Scope) -> Code:
    region = s.region()
    if s.chance(0.4):
        return [use_punned(s, region.pointer, 4 * region.words,
                           region.writable)]
    return [use(s, word(s, region), "u32", region.writable)]


def volatile(s: Scope) -> Code:
    code: Code = []
    for _ in range(s.number(1, 3)):
        region = s.region()
        place = f"((volatile u32 *){region.pointer})[{s.below(4)}]"
        writes = region.writable and s.chance(0.5)
        code.append(Removable(
            [f"{place} = {s.value()};" if writes else s.keep(place)]
        ))
    return code


def atomic(s: Scope) -> Code:
    region = s.region(writable=True)
    if region.may_be_private:
        return plain(s)
    place = f"&{word(s, region)}"
    return [s.keep(s.pick(
        f"atomic{s.pick('Add', 'Max', 'Exch')}({place}, {s.value()})",
        f"atomicCAS({place}, {word(s, region)}, {s.value()})",
    ))]


def bulk_between(s: Scope, to: str, to_size: int, source: str,
                 source_size: int, may_overlap: bool = True) -> str:
    """Copies or fills some bytes of one object, which may be the other."""
    unit = s.pick(1, 4, 4)
    units = s.number(1, max(1, min(to_size, source_size, 36) // unit))
    if unit > min(to_size, source_size):
        unit = 1

    def within(pointer: str, size: int) -> str:
        places = min(size // unit - units + 1, 6)
        kind = "u8" if unit == 1 else "u32"
        return f"({kind} *){pointer} + {s.below(places)}"

    length = s.below(units + 1) if s.chance(0.15) else units
    tail = f"{unit} * {length});"
    prefix = s.pick("", "__builtin_", "__builtin_")
    if s.chance(0.25):
        return (f"{prefix}memset({within(to, to_size)}, "
                f"{s.pick('0', s.value_of('u8'))}, {tail}")
    copy = "__builtin_memmove" if may_overlap else f"{prefix}memcpy"
    return (f"{copy}({within(to, to_size)}, "
            f"{within(source, source_size)}, {tail}")


def bulk(s: Scope) -> Code:
    to, source = s.region(writable=True), s.region()
    # Memory that nothing writes cannot overlap memory that something does.
    is_input = source in s.regions[:INPUT_REGIONS]
    return [bulk_between(s, to.pointer, 4 * to.words, source.pointer,
                         4 * source.words, may_overlap=not is_input)]


def call(s: Scope) -> Code:
    source = s.region().pointer
    return [s.pick(
        s.keep(f"sumThree({source} + {s.below(2)})"),
        s.keep(f"sumTwice({source})"),
        s.keep(f"loadOrSeven({s.condition()} ? {source} : nullptr)"),
        f"addTo({s.region(writable=True).pointer} + {s.below(3)}, {source});",
    )]


def comparison(s: Scope) -> Code:
    first, second = s.region(), s.region()
    left = f"{first.pointer} + {s.below(4)}"
    return [s.keep(s.pick(
        f"({left} == {second.pointer} + {s.below(2)})",
        f"isSame({left}, {second.pointer} + {s.below(2)})",
        f"({left} {s.pick('<', '>=')} {first.pointer} + {s.below(5)})",
    ))]


# The first regions of a kernel are its inputs.
INPUT_REGIONS = 3
REGIONS = (
    Region("((u32 *)Far + G)", 64, writable=False),
    Region("((u32 *)A.Source + 8 * G)", 8, writable=False),
    Region("Table128.Words", 128, writable=False),
    Region("A.Table", 16, writable=False, may_be_private=True),
    Region("Mine", 80),
    Region("(Mine + 3)", 8),
    Region("(A.Alias + G * OwnWords)", 8),
    Region("(A.Target + G * RowWords)", 8),
)

MOTIFS = [
    Motif(plain, 7), Motif(volatile, 2), Motif(atomic, 1.5), Motif(bulk, 3),
    Motif(call, 1.5), Motif(comparison, 1.5),
]
