"""Reads piglit's OpenCL program tests (see its tests/cl/doc_program.cl)."""

import ctypes
import itertools
import math
import re
import shlex
import struct
from dataclasses import dataclass, field
from pathlib import Path

FORMATS = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H",
    "int": "i", "uint": "I", "long": "q", "ulong": "Q",
    "half": "e", "float": "f", "double": "d",
}
# The bits of precision, and the exponent of the smallest normal number.
FLOATS = {"e": (11, -14), "f": (24, -126), "d": (53, -1022)}
ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(?P<buffer>buffer\s+)?(?P<type>[a-z]+)(?P<width>\d*)"
    r"(?:\[(?P<length>\d+)\])?\s+(?P<values>.*?)"
    r"(?:\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?"
)

Section = list[tuple[str, str]]


def encode(text: str, code: str) -> bytes:
    """One value, converted as C would: integers wrap and floats overflow."""
    is_hex = "x" in text.lower()
    if code not in FLOATS:
        size = struct.calcsize(code)
        base = 16 if is_hex else 8 if text.lstrip("+-")[0] == "0" else 10
        return (int(text, base) % (1 << 8 * size)).to_bytes(size, "little")
    value = float.fromhex(text) if is_hex else float(text)
    if code != "d":
        value = ctypes.c_float(value).value
    try:
        return struct.pack(code, value)
    except OverflowError:
        return struct.pack(code, math.copysign(math.inf, value))


class Argument:
    """An arg_in or arg_out line."""

    def __init__(self, line: str) -> None:
        match = ARGUMENT.fullmatch(line)
        if not match:
            raise ValueError(f"cannot read the argument '{line}'")
        self.index = int(match["index"])
        self.is_buffer = bool(match["buffer"])
        self.code = FORMATS[match["type"]]
        self.width = int(match["width"] or 1)
        self.stride = 4 if self.width == 3 else self.width
        self.length = int(match["length"] or 1)
        self.size = struct.calcsize(self.code) * self.stride * self.length
        self.values = match["values"].split()
        self.is_local = self.values == ["NULL"]
        self.tolerance = float(match["tolerance"] or 0)
        self.in_ulps = bool(match["ulp"])

    def contents(self) -> bytes:
        texts = [text for text in self.values if text != "repeat"]
        if texts == self.values and len(texts) != self.width * self.length:
            raise ValueError(f"argument {self.index}: wrong number of values")
        values = itertools.cycle(encode(text, self.code) for text in texts)
        padding = encode("0", self.code) * (self.stride - self.width)
        return b"".join(
            b"".join(itertools.islice(values, self.width)) + padding
            for _ in range(self.length)
        )

    def accepts(self, got: float, expected: float) -> bool:
        if got == expected or (math.isnan(got) and math.isnan(expected)):
            return True
        if not math.isfinite(expected):
            return False
        unit = 1.0
        if self.in_ulps:
            precision, least = FLOATS[self.code]
            exponent = math.frexp(expected)[1] - 1 if expected else least
            unit = 2.0 ** (max(exponent, least) - precision + 1)
        return abs(got - expected) <= self.tolerance * unit

    def mismatch(self, result: bytes) -> str:
        """Describes the first value that is not as expected, if any."""
        layout = f"{self.stride * self.length}{self.code}"
        pairs = zip(
            struct.unpack_from(layout, result),
            struct.unpack(layout, self.contents()),
        )
        for at, (got, expected) in enumerate(pairs):
            is_padding = at % self.stride >= self.width
            if not is_padding and not self.accepts(got, expected):
                return (
                    f"argument {self.index}[{at}] is {got!r}, "
                    f"expected {expected!r}"
                )
        return ""


@dataclass
class Case:
    """A [test] section: one launch and the values it must leave."""

    name: str
    kernel: str = ""
    global_size: list[int] = field(default_factory=list)
    local_size: list[int] = field(default_factory=list)
    has_offset: bool = False
    uses_images: bool = False
    spare_bytes: int = 0
    inputs: list[Argument] = field(default_factory=list)
    outputs: list[Argument] = field(default_factory=list)


@dataclass
class Program:
    """A file. One with no cases tests only whether it builds."""

    name: str
    source: Path
    options: list[str]
    must_not_build: bool
    uses_images: bool
    cases: list[Case]


def read_sections(text: str) -> list[Section]:
    sections: list[Section] = []
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            sections.append([])
        else:
            key, _, value = line.partition(":")
            sections[-1].append((key.strip(), value.strip()))
    return sections


def read_case(config: Section, section: Section, number: int) -> Case:
    keys = dict(config + section)
    case = Case(f"{number} {dict(section).get('name', '')}".strip())
    case.uses_images = "need_image_support" in keys or any(
        re.match(r"\d+\s+(image|sampler)\b", value) for _, value in section
    )
    if case.uses_images:
        return case

    def sizes(key: str, default: str) -> list[int]:
        words = keys.get(key, default).split()
        return [int(word) for word in words[:int(keys.get("dimensions", 1))]]

    case.kernel = keys["kernel_name"]
    case.global_size = sizes("global_size", "1 1 1")
    case.local_size = sizes("local_size", "")
    case.has_offset = any(sizes("global_offset", ""))
    case.inputs = [Argument(v) for key, v in section if key == "arg_in"]
    case.outputs = [Argument(v) for key, v in section if key == "arg_out"]
    return case


def read_program(path: Path, root: Path) -> Program:
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        text = text.partition("/*!")[2].partition("!*/")[0]
    config, *tests = read_sections(text)
    keys = dict(config)
    options = shlex.split(keys.get("build_options", ""))
    if int(keys.get("clc_version_min", 10)) >= 20:
        options.insert(0, "-cl-std=CL2.0")
    return Program(
        name=str(path.relative_to(root)),
        source=path.with_name(keys.get("program_source_file", path.name)),
        options=options,
        must_not_build=keys.get("expect_build_fail") == "true",
        uses_images="need_image_support" in keys,
        cases=[read_case(config, t, n) for n, t in enumerate(tests, 1)],
    )
