"""The function that launches a kernel, and what it lets the compiler see."""

import re

from offsets import SCALARS
from scope import Code, Removable, Scope

Shape = tuple[int, int, int]


def misleading(kind: str, name: str, guess: str, truth: str, when: str) -> str:
    """A variable whose other value the compiler does not see."""
    return (f"{kind} {name} = {guess}, &To{name} = {name}; "
            f"if ({when}) To{name} = {truth};")


def arguments(s: Scope, code: Code, body: str) -> str:
    """Some that the kernel reads are constants, or look so."""
    values = list(SCALARS)
    for place, name in enumerate(SCALARS):
        if re.search(rf"[^.]\b{name}\b", body) and s.chance(0.2):
            values[place] = str(s.pick(0, 1, 2, 3, 4, 7, 100, -1, 1 << 28))
            if s.chance(0.6):
                code.append(misleading(f"decltype({name})", f"Likely{name}",
                                       values[place], name, "L.Site % 3"))
                values[place] = f"Likely{name}"
    if values == SCALARS:
        return "ARGUMENTS"
    return f"BUFFERS, M, {', '.join(values)}"


def site(s: Scope, name: str, block: Shape, body: str) -> Code:
    """The runner's block is the kernel's own, or one near it."""
    constant = f"dim3({', '.join(map(str, block))})"
    given = "dim3(L.Block.X, L.Block.Y, L.Block.Z)"
    code: Code = []
    rest = arguments(s, code, body)
    shapes = [constant] * 4 + [given]
    if block[1:] == (1, 1):
        shapes += [str(block[0]), "L.Block.X"]
    if s.chance(0.35):
        code.append(misleading("dim3", "Block", constant, given, "L.Site / 6"))
        shapes = ["Block"]
    return [*code, f"return LAUNCH({name}, {s.pick(*shapes)}, {rest});"]


def launcher(s: Scope, name: str, block: Shape, body: str) -> Code:
    code: Code = [f'extern "C" void launch_{name}(Request L, PARAMETERS) {{']
    if s.chance(0.25):
        code.append(Removable(
            ["if (L.Site % 2) {", *site(s, name, block, body), "}"]
        ))
    return [*code, *site(s, name, block, body), "}"]
