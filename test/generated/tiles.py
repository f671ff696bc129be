"""Tiles in LDS, whose columns share banks, for wavecc to lay out anew."""

from dataclasses import dataclass

from accesses import SIZES
from collectives import BARRIER
from scope import Code, Motif, Removable, Scope


@dataclass(frozen=True)
class Tile:
    name: str
    rows: int
    columns: int

    @property
    def words(self) -> int:
        return self.rows * self.columns

    def by_rows(self, index: str) -> str:
        width = self.columns
        return f"{self.name}[{index} / {width}][{index} % {width}]"

    def by_columns(self, index: str) -> str:
        return f"{self.name}[{index} % {self.rows}][{index} / {self.rows}]"

    def flat(self, kind: str, index: str) -> str:
        return f"(({kind} *){self.name})[{index}]"


def each(count: int, statement: str) -> str:
    """Gives every K below the count to one thread."""
    return f"for (u32 K = T; K < {count}; K += N) {statement}"


def fill(s: Scope, tile: Tile) -> str:
    if s.chance(0.7):
        place = s.pick(tile.by_rows, tile.by_columns)("K")
        return each(tile.words, f"{place} = {s.value()} + K;")
    kind = s.pick(*(k for k in SIZES if 4 * tile.words % SIZES[k] == 0))
    place = tile.flat(f"any_{kind}_{min(SIZES[kind], 4)}", "K")
    return each(4 * tile.words // SIZES[kind],
                f"{place} = {s.value_of(kind)};")


def lane(s: Scope) -> str:
    return s.pick("T", "T", "T", "threadIdx.x", f"(T + {s.number(1, 40)})",
                  "(N - 1 - T)", "(T / 2)", "(threadIdx.x + threadIdx.y)")


def column(s: Scope, count: int) -> str:
    return s.pick(s.below(count), f"(T / {s.pick(8, 16, 32)} % {count})",
                  f"(threadIdx.y % {count})", f"({s.uniform()} % {count})")


def down_a_column(s: Scope, tile: Tile) -> str:
    return f"{tile.name}[{lane(s)} % {tile.rows}][{column(s, tile.columns)}]"


def read_bytes(s: Scope, tile: Tile) -> str:
    """Of any width. They may end a row, or run on into the next."""
    kind = s.pick(*SIZES)
    size, row = SIZES[kind], 4 * tile.columns
    step = s.pick(size, 4, 2, 1)
    reach = row - size + s.pick(0, 0, step, size // 2, size // 2)
    at = s.pick(str(reach // step), column(s, reach // step + 1))
    start = (f"(u8 *){tile.name} + {row} * ({lane(s)} % {tile.rows - 1})"
             f" + {step} * {at}")
    if s.chance(0.2):
        copy = s.name("Copy")
        return (f"{kind} {copy}; __builtin_memcpy(&{copy}, {start}, {size}); "
                + s.keep(f"fold({copy})"))
    return s.keep(f"fold(*(any_{kind}_{min(step, size, 4)} *)({start}))")


def read(s: Scope, tile: Tile) -> str:
    name, rows, columns = tile.name, tile.rows, tile.columns
    row = f"{name}[{lane(s)} % {rows}]"
    side = min(rows, columns)
    stride = s.pick(2, 4, 8, 16, 32, columns, columns + 1)
    unroll = s.pick("", '_Pragma("nounroll") ')
    return s.pick(
        s.keep(down_a_column(s, tile)),
        s.keep(down_a_column(s, tile)),
        read_bytes(s, tile),
        read_bytes(s, tile),
        s.keep(f"{name}[T % {side}][T % {side}]"),
        s.keep(f"{name}[{s.below(rows)}][{s.below(columns)}]"),
        s.keep(tile.flat("u32", f"{lane(s)} * {stride} % {tile.words}")),
        s.keep(tile.flat("volatile u32", f"T % {rows} * {columns} + 1")),
        f"if (T < {rows}) " + s.keep(f"{name}[T][{column(s, columns)}]"),
        f"if (T > 0 && T <= {rows}) "
        + s.keep(tile.flat("u32", f"T * {columns} - {s.number(1, 3)}")),
        f"{unroll}for (u32 K = 0; K < {s.number(2, min(columns, 12))}; ++K) "
        + s.keep(f"{row}[{s.pick('K', f'{columns - 1} - K')}]"),
    )


def hide(s: Scope, tile: Tile) -> str:
    """A read whose place the compiler cannot tell."""
    return s.keep(s.pick(
        tile.flat("u32", f"T % {tile.words} + A.Zero"),
        f"*(u32 *)((u64)&{down_a_column(s, tile)} + A.Zero)",
        f"*({s.condition()} ? &{down_a_column(s, tile)} : Mine)",
    ))


def tile_in_lds(s: Scope) -> Code:
    if not s.take_shared_array():
        return [BARRIER]
    columns = s.pick(8, 16, 16, 24, 32, 32, 32, 48, 64, 64, 96, 128)
    most_rows = 8 * s.room // columns
    tile = Tile(s.name("Tile"),
                min(most_rows, s.pick(5, 8, 16, 17, 32, 32, 64)), columns)

    def reads() -> Code:
        return [Removable([(hide if s.chance(0.04) else read)(s, tile)])
                for _ in range(s.number(1, 4))]

    code: Code = [f"__shared__ u32 {tile.name}[{tile.rows}][{columns}];",
                  fill(s, tile), BARRIER, *reads(), BARRIER]
    if s.chance(0.4):
        update = s.pick(
            f"atomicAdd(&{down_a_column(s, tile)}, {s.value()});",
            each(tile.words, f"{tile.by_columns('K')} ^= {s.value()};"),
            f"if (T < {tile.rows}) __builtin_memset(&{tile.name}[T]"
            f"[{s.number(0, 3)}], V0, {s.number(1, 20)});",
        )
        code += [Removable([update]), BARRIER, *reads(), BARRIER]
    return code


MOTIFS = [Motif(tile_in_lds, 3, collective=True)]
