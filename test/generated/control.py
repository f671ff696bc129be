"""Divergent branches and loops, and work that only some of them use."""

from dataclasses import replace

from accesses import word
from scope import Code, Motif, Removable, Scope


def branch(s: Scope) -> Code:
    if s.chance(0.2):
        return [f"if ({s.uniform()} & 1) {{", *s.statements(1, 2), "}"]
    inner = s.diverged()
    if s.chance(0.2):
        code: Code = [f"switch ({s.value()} % 5) {{"]
        for label in ("case 0:", "case 1: case 3:", "default:"):
            code += [label, inner.statement(), s.pick("break;", "break;", ";")]
        return [*code, "}"]
    other: Code = ["} else {", inner.statement()] if s.chance(0.4) else []
    return [f"if {s.condition()} {{", *inner.statements(1, 2), *other, "}"]


def loop(s: Scope) -> Code:
    counter, label = s.name("I"), s.name("After")
    inner = s.with_values(counter)
    if s.together and s.chance(0.3):
        trips = s.pick(f"{s.uniform()} % 4", "2")
        body = inner.statements(1, 3)
    else:
        trips = s.below(5)
        inner = inner.diverged("break;", "continue;", f"goto {label};")
        body = [*inner.statements(1, 2), Removable(leave(inner)),
                *inner.statements(0, 1)]
    return [
        f"for (u32 {counter} = 0, End = {trips}; {counter} < End; "
        f"++{counter}) {{", *body, "}", f"{label}:;",
    ]


def leave(s: Scope) -> Code:
    if not s.exits:
        return [s.keep(s.value())]
    return [f"if {s.condition()} {{ {s.keep('1')} {s.pick(*s.exits)} }}"]


def costly(s: Scope) -> str:
    """A u32 expression that is worth moving."""
    load, other = word(s, s.region()), s.value()
    # Work that LLVM may sink to its uses.
    if s.chance(0.7):
        load = s.pick(*[f"Mine[{s.number(0, 3)}]"] * 3, "((u32 *)Far)[G]",
                      "Table600.Words[G % 512]")
        other = s.pick(s.uniform(), s.atom(), "G")
    quotient = f"{load} / ({other} | 1)"
    if s.chance(0.7):
        quotient = f"({quotient} + 99999) % ({s.pick(load, other)} | 2)"
    return s.pick(
        load, f"{load} + {word(s, s.region())} * {other}", *[quotient] * 3,
        f"fold(__builtin_sqrtf({load}) / (float)({other} | 1))",
        f"({s.condition()} ? {quotient} : {other} % ({s.value()} | 2))",
        f"gcd({load} & 255, {other} & 63)",
    )


def rare_uses(s: Scope, values: list[str], depth: int) -> Code:
    """Branches, of which some test the values and some store them."""
    value = s.pick(*values)
    if depth == 0 or (depth < 2 and s.chance(0.4)):
        # Stores of one kind would be merged below the branches.
        place = f"Mine[{s.number(0, 15)}]"
        return [s.pick(
            f"atomic{s.pick('Add', 'Max', 'Exch')}(&{place}, {value});",
            f"*(any_{s.pick('u8', 'u16', 'u64')}_4 *)&{place} = {value};",
            f"*(volatile u32 *)&{place} = {value};",
            f"{word(s, s.region(writable=True))} ^= {value};",
            f"{{ {place} += 1; {s.keep(value)} }}",
        )]
    condition = f"({value} & 1)" if s.chance(0.3) else s.condition()
    code: Code = [f"if {condition} {{",
                  Removable(rare_uses(s, values, depth - 1))]
    if s.chance(0.6):
        code += [f"}} else if {s.condition()} {{",
                 Removable(rare_uses(s, values, depth - 1))]
    return [*code, "}"]


def sinkable(s: Scope) -> Code:
    values = [s.name("Work") for _ in range(s.number(1, 3))]
    code: Code = []
    for number, name in enumerate(values):
        earlier = s.with_values(*values[:number] if s.chance(0.3) else [])
        if s.chance(0.15):
            # Lanes leave the loop with the values of different rounds.
            code += [f"u32 {name};", f"for (u32 I = {s.below(3)};; --I) {{",
                     f"{name} = {costly(earlier.with_values('I'))};",
                     Removable([f"{word(s, s.region(True))} += I;"]),
                     "if (!I) break;", "}"]
        else:
            code.append(f"const u32 {name} = {costly(earlier)};")
    if s.chance(0.5):
        place = s.pick(word(s, s.region(True)), *[f"Mine[{s.below(4)}]"] * 2)
        code.append(Removable([f"{place} = {s.value()};"]))
    if s.chance(0.3):
        code += replace(s, motifs=[*s.motifs, Motif(loop, 30, nests=True)]
                        ).statements(1, 1)
    for _ in range(s.pick(1, 1, 1, 2)):
        code.append(Removable(rare_uses(s, values, s.number(2, 3))))
    return code


MOTIFS = [
    Motif(branch, 4, nests=True), Motif(loop, 4, nests=True), Motif(leave, 2),
    Motif(sinkable, 7, nests=True),
]
