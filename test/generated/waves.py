"""What a kernel may conclude from the shape of its block."""

from accesses import word
from scope import Code, Motif, Removable, Scope


def thread(s: Scope) -> str:
    """A number of which only low bits may differ within a wave."""
    base = s.pick("threadIdx.x", "threadIdx.x", "threadIdx.x", "T", "G",
                  "threadIdx.y", "threadIdx.z")
    amount = s.pick("1", "16", "32", "64", "96", "0x7fffffe0", s.uniform(),
                    f"{s.uniform()} * {s.pick(16, 32, 64)}", "threadIdx.y")
    return s.pick(
        base, base, f"({base} {s.pick('+', '+', '-', '^', '|')} {amount})",
        f"({base} {s.pick('<<', '*', '>>')} {s.pick(1, 2, 3, 26)})",
        f"(u32)(s8)({base} << {s.number(0, 3)})",
    )


def shared_value(s: Scope) -> str:
    """The same in all lanes, or nearly so."""
    number = thread(s)
    return s.pick(
        f"{number} / warpSize", f"{number} / {s.pick(16, 32, 64, 128)}",
        f"{s.pick(number, 'threadIdx.x')} / {s.pick(24, 48, 80, 96)}",
        f"(u32)((s32){number} {s.pick('/ 64', '>> 5', '>> 6', '>> 7')})",
        f"({number} & {s.pick(-16, -32, -64, 64, 96)})",
        s.pick("threadIdx.y", "threadIdx.z"),
    )


def shared_test(s: Scope) -> str:
    kind = s.pick("u32", "u32", "s32", "s8")
    limit = s.pick(
        str(s.pick(0, 16, 32, 64, 64, 96, 128) + s.pick(-1, 0, 0, 0, 1)),
        f"({s.uniform()} % 3 * {s.pick(32, 64)} + {s.pick(0, 0, 31, 63)})",
    )
    test = s.pick("<", "<", "<=", ">", ">=", "==")
    return s.pick(f"({kind}){thread(s)} {test} ({kind}){limit}",
                  f"{shared_value(s)} % 2")


def by_wave(s: Scope) -> Code:
    name, counter = s.name("Wave"), s.name("I")
    code: Code = [f"u32 {name} = {shared_value(s)};"]
    if s.chance(0.2):
        # Lanes leave the loop with the values of different rounds.
        code.append(f"for (u32 I = {s.below(4)}; I; --I) {{ {name} = "
                    f"{name} * 3 + {shared_value(s)}; Mine[I] += 1; }}")
    inner = s.with_values(name)
    row = s.pick(f"((const u32 *)Far + {name} * 16)",
                 f"(Table600.Words + {name} % 32 * 16)")
    uses: list[Code] = [
        [s.keep(f"{row}[{s.number(0, 7)}]")],
        [f"for (u32 {counter} = {name} % 4; {counter} < 7; ++{counter}) "
         + s.keep(f"{row}[{counter}]")],
        [f"if ({shared_test(s)}) {{", f"{word(s, s.region(True))} += 1;",
         *inner.diverged().statements(0, 1), "}"],
    ]
    return code + [
        Removable(use) for use in s.random.sample(uses, s.number(1, 3))
    ]


def vote(s: Scope) -> Code:
    active = s.pick("true", "true", s.condition(), shared_test(s))
    holds = s.pick("true", s.condition(), shared_test(s))
    function = s.pick("ballot", "ballot", "anyLane", "allLanes")
    return [s.keep(f"fold((u64){function}({active}, {holds}))")]


def keep_active(s: Scope, expected: str) -> Removable:
    return Removable([s.keep(f"fold(activeLanes({expected}))")])


def active_lanes(s: Scope) -> Code:
    """In a branch or a loop, and once its paths have met again."""
    trips, masks = s.name("Trips"), s.name("Lanes")
    count = s.pick(f"{s.value()} % 3", f"2 * !({shared_test(s)})",
                   f"{shared_value(s)} % 3")
    inner = s.diverged().statements(0, 1)
    counter = s.name("Round")
    body = [*inner, keep_active(s, f"{masks}[{counter} + 1]")]
    parted: Code = s.pick(
        [f"if ({trips}) {{", *inner, keep_active(s, f"{masks}[1]"), "}"],
        [f"for (u32 {counter} = 0; {counter} < {trips}; ++{counter}) {{",
         *body, "}"],
        [f"for (u32 {counter} = 0; {counter} < 2 + A.Zero; ++{counter}) {{",
         f"if ({counter} >= {trips}) {s.pick('break', 'continue')};", *body,
         "}"],
    )
    lanes = ", ".join(f"lanesWhere({trips} >= {least})" for least in range(3))
    return [f"const u32 {trips} = {count};",
            f"const u64 {masks}[] = {{{lanes}}};", Removable(parted),
            keep_active(s, f"{masks}[0]")]


def departure(s: Scope) -> Removable:
    """Some lanes end, and the others look for them."""
    return Removable([
        "{", f"const bool Stays = {s.pick(s.condition(), shared_test(s))};",
        "const u64 Staying = lanesWhere(Stays);", "if (!Stays) return;",
        keep_active(s, "Staying"), "}",
    ])


MOTIFS = [
    Motif(by_wave, 6, nests=True), Motif(vote, 1.5, collective=True),
    Motif(active_lanes, 2.5, nests=True, collective=True),
]
