"""Makes one kernel from one seed."""

import re
from dataclasses import dataclass, replace
from random import Random

import accesses
import addresses
import aggregates
import arithmetic
import collectives
import control
import indices
import offsets
import pointers
import waves
from scope import Budget, Code, Scope, lines_of
from sites import Shape, launcher

MOTIFS = [
    *accesses.MOTIFS, *addresses.MOTIFS, *aggregates.MOTIFS,
    *arithmetic.MOTIFS, *collectives.MOTIFS, *control.MOTIFS, *indices.MOTIFS,
    *pointers.MOTIFS, *waves.MOTIFS,
]
# With whole, partial and single waves, and rows that do or do not fill one.
BLOCKS = [
    (1, 1, 1), (7, 1, 1), (32, 1, 1), (33, 1, 1), (50, 1, 1), (64, 1, 1),
    (70, 1, 1), (96, 1, 1), (128, 1, 1), (128, 1, 1), (129, 1, 1), (160, 1, 1),
    (5, 7, 1), (16, 5, 1), (16, 8, 1), (32, 4, 1), (64, 2, 1), (48, 2, 1),
    (1, 64, 1), (4, 4, 4), (8, 8, 2), (32, 2, 2), (3, 5, 7),
]
LARGE_BLOCKS = [(256, 1, 1), (256, 1, 1), (16, 16, 1), (64, 4, 1), (200, 1, 1)]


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

    def for_runner(self) -> str:
        """The name, and the inputs that the kernel reads."""
        body = self.text().split("void launch_")[0]
        inputs = set(re.findall(
            r"(?:M\.)?\b(?:[SU]\d+[abc]?|Flag|DynamicShared)\b", body))
        inputs.update(f"A.Uniform[{place}]"
                      for place in re.findall(r"A\.Uniform\[(\d)", body))
        if self.name.startswith("offsets"):
            inputs.update(f"gridDim.{side}" for side in re.findall(
                r"(?:blockIdx|gridDim)\.(.)", body))
        return ",".join([self.name, *sorted(inputs)])


def assemble(s: Scope, kind: str, seed: int, block: Shape, body: Code,
             bounds: str = "") -> Kernel:
    name = f"{kind}_{seed}_{'x'.join(map(str, block))}"
    return Kernel(name, [
        f'extern "C" __global__ void {bounds}{name}(PARAMETERS) {{', *body,
        "}", *launcher(s, name, block, "\n".join(lines_of(body))),
    ])


def offset_kernel(seed: int) -> Kernel:
    random = Random(seed)
    s = Scope(random, [], Budget(random.randint(1, 5)), ())
    return assemble(s, "offsets", seed, s.pick(*BLOCKS, *LARGE_BLOCKS),
                    offsets.body(s))


def general_kernel(seed: int) -> Kernel:
    random = Random(seed)
    # A kernel that dwells on a few motifs reaches their rarer combinations.
    motifs = [
        replace(motif, weight=motif.weight * random.choice([0.2, 1, 1, 4]))
        for motif in MOTIFS
    ]
    s = Scope(random, motifs, Budget(random.randint(1, 5)), accesses.REGIONS)
    block = _, height, depth = random.choice(BLOCKS)
    thread, count = "threadIdx.x", "blockDim.x"
    if height > 1:
        thread += " + blockDim.x * threadIdx.y"
        count += " * blockDim.y"
    if depth > 1:
        thread += f" + {count} * threadIdx.z"
        count += " * blockDim.z"

    body = s.statements(1, 2)
    if s.chance(0.3):
        body += [waves.departure(s)] * s.chance(0.3)
        s = s.diverged("goto Done;", "return;")
    body += s.statements(1, 2)
    return assemble(s, "kernel", seed, block, [
        f"const u32 T = {thread}, N = {count}, G = blockIdx.x * N + T;",
        "u32 *const Mine = Own + G * OwnWords;",
        "u32 V0 = Mine[76], V1 = Mine[77], V2 = Mine[78], V3 = Mine[79];",
        *body,
        "Done:",
        "((any_u32x4_4 *)Results)[G] = u32x4{V0, V1, V2, V3};",
    ], s.pick("", "__launch_bounds__(MaxThreads) "))


KINDS = {"general": general_kernel, "offsets": offset_kernel}
