"""The function that launches a kernel, and what it lets the compiler see."""

import re

from offsets import SCALARS
from scope import Code, Removable, Scope

Shape = tuple[int, int, int]


def arguments(s: Scope, body: str) -> str:
    """Some that the kernel reads may be constants."""
    values = [
        str(s.pick(0, 1, 2, 3, 4, 7, 100, -1, 1 << 28))
        if re.search(rf"[^.]\b{name}\b", body) and s.chance(0.15) else name
        for name in SCALARS
    ]
    if values == SCALARS:
        return "ARGUMENTS"
    return f"BUFFERS, M, {', '.join(values)}"


def site(s: Scope, name: str, block: Shape, body: str) -> Code:
    """The runner's block is the kernel's own, or one near it."""
    constant = f"dim3({', '.join(map(str, block))})"
    given = "dim3(L.Block.X, L.Block.Y, L.Block.Z)"
    rest = arguments(s, body)
    if s.chance(0.35):
        # The compiler does not follow the reference.
        return [f"dim3 Block = {constant}, &Alias = Block;",
                f"if (L.Site / 6) Alias = {given};",
                f"return LAUNCH({name}, Block, {rest});"]
    shapes = [constant] * 4 + [given]
    if block[1:] == (1, 1):
        shapes += [str(block[0]), "L.Block.X"]
    return [f"return LAUNCH({name}, {s.pick(*shapes)}, {rest});"]


def launcher(s: Scope, name: str, block: Shape, body: str) -> Code:
    code: Code = [f'extern "C" void launch_{name}(Request L, PARAMETERS) {{']
    if s.chance(0.25):
        code.append(Removable(
            ["if (L.Site % 2) {", *site(s, name, block, body), "}"]
        ))
    return [*code, *site(s, name, block, body), "}"]
