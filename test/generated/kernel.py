"""Makes one kernel from one seed."""

from dataclasses import dataclass, replace
from random import Random

import accesses
import addresses
import aggregates
import arithmetic
import collectives
import control
import indices
import pointers
from scope import Budget, Code, Scope, lines_of

MOTIFS = [
    *accesses.MOTIFS, *addresses.MOTIFS, *aggregates.MOTIFS,
    *arithmetic.MOTIFS, *collectives.MOTIFS, *control.MOTIFS, *indices.MOTIFS,
    *pointers.MOTIFS,
]
# Most end in a partial wave.
BLOCKS = [(1, 1), (7, 1), (32, 1), (33, 1), (50, 1), (64, 1), (70, 1),
          (128, 1), (129, 1), (5, 7), (16, 5)]


@dataclass
class Kernel:
    # Holds the seed and the block's shape, which the runner reads.
    name: str
    code: Code

    def text(self) -> str:
        lines, depth = [], 0
        for line in lines_of(self.code):
            lines.append("  " * (depth - line.startswith("}")) + line)
            depth += line.count("{") - line.count("}")
        return "\n".join(lines) + "\n"


def generate(seed: int) -> Kernel:
    random = Random(seed)
    # A kernel that dwells on a few motifs reaches their rarer combinations.
    motifs = [
        replace(motif, weight=motif.weight * random.choice([0.2, 1, 1, 4]))
        for motif in MOTIFS
    ]
    s = Scope(random, motifs, Budget(random.randint(1, 5)), accesses.REGIONS)
    width, height = random.choice(BLOCKS)
    name = f"kernel_{seed}_{width}x{height}"
    bounds = s.pick("", "__launch_bounds__(MaxThreads) ")
    thread, count = "threadIdx.x", "blockDim.x"
    if height > 1:
        thread += " + blockDim.x * threadIdx.y"
        count += " * blockDim.y"

    body = s.statements(1, 2)
    if s.chance(0.3):
        s = s.diverged("goto Done;", "return;")
    body += s.statements(1, 2)
    return Kernel(name, [
        f'extern "C" __global__ void {bounds}{name}(PARAMETERS) {{',
        f"const u32 T = {thread}, N = {count}, G = blockIdx.x * N + T;",
        "u32 *const Mine = Own + G * OwnWords;",
        "u32 V0 = Mine[76], V1 = Mine[77], V2 = Mine[78], V3 = Mine[79];",
        *body,
        "Done:",
        "((any_u32x4_4 *)Results)[G] = u32x4{V0, V1, V2, V3};",
        "}",
    ])
