"""Writes a HIP program that holds seeded random guards, a different one for
each of two targets, and checks which kernel each of its launches chooses.
"""

import random
import sys
from dataclasses import dataclass
from typing import Optional

NUMBER, GRID, BLOCK, ARGUMENT, SUM, DIFFERENCE, PRODUCT = range(7)
QUOTIENT, MINIMUM, MAXIMUM = range(7, 10)
LOWEST, HIGHEST = -(2**63), 2**63 - 1
KERNELS, LAUNCHES = 60, 60
# The sizes of the kernels' arguments: char, int, long and a struct.
SIZES = [1, 4, 8, 24]

Step = tuple[int, int, int, int]


@dataclass
class Launch:
    grid: list[int]
    block: list[int]
    # The three scalars, then the struct's three members.
    values: list[int]

    def argument(self, index: int, offset: int, size: int) -> int:
        parts = self.values[3:] if index == 3 else [self.values[index]]
        data = b"".join(p.to_bytes(8, "little", signed=True) for p in parts)
        return int.from_bytes(data[offset:][:size], "little", signed=True)


def evaluate(steps: list[Step], launch: Launch) -> Optional[list[int]]:
    values: list[int] = []
    for kind, a, b, c in steps:
        if kind == NUMBER:
            value = a
        elif kind in (GRID, BLOCK):
            value = (launch.grid if kind == GRID else launch.block)[a]
        elif kind == ARGUMENT:
            value = launch.argument(a, b, c)
        elif kind == QUOTIENT:
            if values[b] < 1:
                return None
            value = abs(values[a]) // values[b] * (-1 if values[a] < 0 else 1)
        else:
            x, y = values[a], values[b]
            results = {SUM: x + y, DIFFERENCE: x - y, PRODUCT: x * y}
            value = results.get(kind, (min if kind == MINIMUM else max)(x, y))
        if not LOWEST <= value <= HIGHEST:
            return None
        values.append(value)
    return values


@dataclass
class Guard:
    steps: list[Step]
    limits: list[tuple[int, int, int]]

    def holds(self, launch: Launch) -> bool:
        values = evaluate(self.steps, launch)
        return values is not None and all(
            low <= values[step] <= high for step, low, high in self.limits
        )

    def __str__(self) -> str:
        words = [len(self.steps), *(n for s in self.steps for n in s)]
        words += [len(self.limits), *(n for s in self.limits for n in s)]
        return " ".join(map(str, words))


def number(bits: int) -> int:
    edge = 1 << (bits - 1)
    if random.random() < 0.25:
        return random.choice([-edge, -edge + 1, edge - 1, -1, 0, 1])
    if random.random() < 0.2:
        return random.randrange(-edge, edge) >> random.randrange(bits)
    return random.randint(-2, 9)


def make_launch() -> Launch:
    sides = [number(32) % 2**32 for _ in range(6)]
    values = [number(bits) for bits in (8, 32, 64, 64, 64, 64)]
    return Launch(sides[:3], sides[3:], values)


def make_step(earlier: int) -> Step:
    kind = random.randrange(10 if earlier else SUM)
    if kind == NUMBER:
        return kind, number(64), 0, 0
    if kind in (GRID, BLOCK):
        return kind, random.randrange(3), 0, 0
    if kind == ARGUMENT:
        index = random.randrange(len(SIZES))
        size = random.choice([s for s in (1, 2, 4, 8) if s <= SIZES[index]])
        return kind, index, random.randint(0, SIZES[index] - size), size
    return kind, random.randrange(earlier), random.randrange(earlier), 0


def make_guard(steps: list[Step], launches: list[Launch]) -> Guard:
    """Extends `steps`. Each limit lies at or beside some launch's value."""
    steps = list(steps)
    for _ in range(random.randint(1, 8)):
        steps.append(make_step(len(steps)))
    seen = [v for launch in launches if (v := evaluate(steps, launch))]
    limits = []
    for _ in range(random.randint(0, 3) if seen else 0):
        step = random.randrange(len(steps))
        low, high = sorted(random.choice(seen)[step] for _ in range(2))
        low = random.choice([low, low, min(low + 1, HIGHEST), LOWEST])
        high = random.choice([high, high, max(high - 1, LOWEST), HIGHEST])
        limits.append((step, low, high))
    return Guard(steps, limits)


def main() -> None:
    random.seed(int(sys.argv[1]))
    launches = [make_launch() for _ in range(LAUNCHES)]
    print('#include "Guards.h"\nconst Launch Launches[] = {')
    for launch in launches:
        words = [n % 2**64 for n in launch.grid + launch.block + launch.values]
        print("{" + ", ".join(f"{word}U" for word in words) + "},")
    print("};")

    lists, checks = ["", ""], ""
    for index in range(KERNELS):
        first = make_guard([], launches)
        shared = first.steps[: random.randint(0, len(first.steps))]
        guards = [first, make_guard(shared, launches)]
        for target, guard in enumerate(guards):
            lists[target] += f"k{index} 1 {guard} "
        chosen = "".join(
            "C" if all(guard.holds(launch) for guard in guards) else "o"
            for launch in launches
        )
        print(f"KERNEL(k{index})")
        checks += f'  TRY(k{index}, "{chosen}")\n'
    print("__device__ char Clones[] =\n#ifdef __gfx942__")
    print(f'"{lists[0]}";\n#else\n"{lists[1]}";\n#endif')
    print(f"int main() {{\n{checks}  return report();\n}}")


if __name__ == "__main__":
    main()
