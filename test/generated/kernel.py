"""Makes one kernel from one seed."""

import re
from dataclasses import dataclass, replace
from math import prod
from random import Random

import accesses
import addresses
import aggregates
import approximations
import arithmetic
import bits
import by_value
import collectives
import control
import elements
import handovers
import indices
import offsets
import pointers
import reals
import tiles
import waves
from scope import Budget, Code, Motif, Scope, lines_of
from sites import Signature, full_signature, launcher, short_signature

MOTIFS = [
    *accesses.MOTIFS, *addresses.MOTIFS, *aggregates.MOTIFS,
    *arithmetic.MOTIFS, *bits.MOTIFS, *by_value.MOTIFS, *collectives.MOTIFS,
    *control.MOTIFS, *handovers.MOTIFS, *indices.MOTIFS, *pointers.MOTIFS,
    *reals.MOTIFS, *tiles.MOTIFS, *waves.MOTIFS,
]
# With whole, partial and single waves, and rows that do or do not fill one.
BLOCKS = [
    (1, 1, 1), (7, 1, 1), (32, 1, 1), (33, 1, 1), (50, 1, 1), (64, 1, 1),
    (70, 1, 1), (96, 1, 1), (128, 1, 1), (128, 1, 1), (129, 1, 1), (160, 1, 1),
    (5, 7, 1), (16, 5, 1), (16, 8, 1), (32, 4, 1), (64, 2, 1), (48, 2, 1),
    (1, 64, 1), (4, 4, 4), (8, 8, 2), (32, 2, 2), (3, 5, 7),
]
LARGE_BLOCKS = [(256, 1, 1), (256, 1, 1), (16, 16, 1), (64, 4, 1), (200, 1, 1)]
FULL_WAVES = [
    (32, 1, 1), (64, 1, 1), (128, 1, 1), (192, 1, 1), (256, 1, 1), (256, 1, 1),
    (256, 1, 1), (64, 2, 1), (64, 3, 1), (64, 4, 1), (64, 4, 1), (128, 2, 1),
    (32, 8, 1), (16, 16, 1), (64, 2, 2), (64, 1, 3), (32, 2, 4), (8, 8, 4),
]
HUGE_BLOCKS = [(512, 1, 1), (1024, 1, 1), (64, 8, 1), (64, 16, 1), (32, 32, 1),
               (64, 4, 4), (128, 2, 2)]
LDS_BYTES = 65536
APPROXIMATE = "approximate"
COARSE = "coarse"


@dataclass
class Kernel:
    # Holds the seed and the block's shape, which the runner reads.
    name: str
    code: Code

    @property
    def seed(self) -> int:
        return int(self.name.split("_")[1])

    @property
    def is_approximate(self) -> bool:
        """If so a plain build judges it, and its file holds no other kind."""
        return self.name.startswith(APPROXIMATE)

    def text(self) -> str:
        lines, depth = [], 0
        for line in lines_of(self.code):
            lines.append("  " * (depth - line.startswith("}")) + line)
            depth += line.count("{") - line.count("}")
        return "\n".join(lines) + "\n"

    def shares_memory(self) -> bool:
        """If so, wrong code may show in only one order of the waves."""
        return bool(re.search("Slots|__syncthreads", self.text()))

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


def assemble(s: Scope, kind: str, seed: int, body: Code, signature: Signature,
             bounds: str = "") -> Kernel:
    name = f"{kind}_{seed}_{'x'.join(map(str, s.block))}"
    return Kernel(name, [
        f'extern "C" __global__ void {bounds}{name}'
        f"({signature.declarations}) {{",
        *body, "}", *launcher(s, name, signature),
    ])


def offset_kernel(seed: int) -> Kernel:
    random = Random(seed)
    s = Scope(random, [], Budget(random.randint(1, 5)), ())
    s = replace(s, block=s.pick(*BLOCKS, *LARGE_BLOCKS))
    body = offsets.body(s)
    return assemble(s, "offsets", seed, body,
                    full_signature("\n".join(lines_of(body))))


def new_scope(seed: int, motifs: list[Motif]) -> Scope:
    random = Random(seed)
    # A kernel that dwells on a few motifs reaches their rarer combinations.
    motifs = [
        replace(motif, weight=motif.weight * random.choice([0.2, 1, 1, 4]))
        for motif in motifs
    ]
    blocks = random.choices([BLOCKS, FULL_WAVES, HUGE_BLOCKS], [50, 47, 3])[0]
    s = Scope(random, motifs, Budget(random.randint(1, 5)), accesses.REGIONS,
              random.choice(blocks))
    # A thread has up to 32 bytes of each array, and 16 of the dynamic one.
    s.budget.shared_arrays = min(5, (LDS_BYTES // s.room - 17) // 32)
    return s


def with_results(s: Scope, kind: str, seed: int, statements: Code) -> Kernel:
    """The statements work on V0 to V3, which become the thread's results."""
    _, height, depth = s.block
    thread, count = "threadIdx.x", "blockDim.x"
    if height * depth > 1:
        thread += " + blockDim.x * threadIdx.y"
        count += " * blockDim.y"
    if depth > 1:
        thread += f" + {count} * threadIdx.z"
        count += " * blockDim.z"
    body: Code = [
        f"const u32 T = {thread}, N = {count}, G = blockIdx.x * N + T;",
        "u32 *const Mine = Own + G * OwnWords;",
        "u32 V0 = Mine[76], V1 = Mine[77], V2 = Mine[78], V3 = Mine[79];",
        *statements,
        "Done:",
        "((any_u32x4_4 *)Results)[G] = u32x4{V0, V1, V2, V3};",
    ]
    return assemble(s, kind, seed, body,
                    short_signature(s, "\n".join(lines_of(body))),
                    s.pick("", f"__launch_bounds__({s.room}) "))


def general_kernel(seed: int) -> Kernel:
    s = new_scope(seed, MOTIFS)
    body: Code = []
    # A load can be scalar only until the first store that may alias it.
    if s.chance(0.4 if prod(s.block) > 64 else 0.15):
        body.append(replace(s, motifs=handovers.MOTIFS).statement())
    body += s.statements(0 if body else 1, 2)
    if s.chance(0.3):
        body += [waves.departure(s)] * s.chance(0.3)
        s = s.diverged("goto Done;", "return;")
    return with_results(s, "kernel", seed, body + s.statements(1, 2))


def approximate_kernel(seed: int) -> Kernel:
    s = new_scope(seed, approximations.MOTIFS)
    return with_results(s, APPROXIMATE, seed, s.statements(2, 4))


def coarse_kernel(seed: int) -> Kernel:
    """Its threads do not communicate."""
    if seed % 3:
        s = Scope(Random(seed), [], Budget(3), ())
        s = replace(s, block=s.pick(*elements.BLOCKS))
        body = elements.body(s)
        return assemble(s, "offsets", seed, body,
                        full_signature("\n".join(lines_of(body))))
    s = new_scope(seed, [*arithmetic.MOTIFS, *bits.MOTIFS, *control.MOTIFS,
                         *indices.MOTIFS, *reals.MOTIFS])
    s = replace(s, block=s.pick(*elements.BLOCKS))
    return with_results(s, "kernel", seed, s.statements(1, 3))


KINDS = {"general": general_kernel, "offsets": offset_kernel,
         COARSE: coarse_kernel,
         APPROXIMATE: approximate_kernel}
