"""The rows that the benchmark measures, and their Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from bench_rounds import BEST_ISA

# The keys of seedbed's own figures: as it runs by default, and held to AVX2 where it has more.
OURS, NARROW = "seedbed", "seedbed, avx2"
OUR_ISAS = {OURS: "auto", **({NARROW: "avx2"} if BEST_ISA == "avx512" else {})}


@dataclass(frozen=True)
class Target:
    """Bounds on the ratio. `with_avx512` takes the place of `at_least` on that instruction set."""

    at_least: float | None = None
    with_avx512: float | None = None
    at_most: float | None = None

    def verdict(self, ratio: float, isa: str) -> str:
        least = (self.with_avx512 if isa == "avx512" else None) or self.at_least
        if least:
            return f"{least:.3g}x: {'yes' if ratio >= least else 'NO'}"
        if self.at_most:
            return f"at most {self.at_most:.3g}x: {'yes' if ratio <= self.at_most else 'NO'}"
        return ""


@dataclass
class Row:
    """`figures` holds a figure per round for OURS, for `peer`, and perhaps for NARROW."""

    work: str
    figures: Mapping[str, Sequence[float]]
    peer: str
    unit: str
    target: Target = Target()
    way: str | None = None
    on_page: bool = True

    def figure(self, side: str) -> str:
        figure = median(self.figures[side])
        return f"{figure:,.{0 if figure >= 100 else 1 if figure >= 10 else 2}f} {self.unit}"

    def ratio_cells(self, side: str, isa: str, with_targets: bool) -> list[str]:
        if side not in self.figures:
            return [""] * (1 + with_targets)
        pairs = zip(self.figures[side], self.figures[self.peer], strict=True)
        ratio = median(ours / theirs for ours, theirs in pairs)
        return [f"{ratio:.2f}x", *[self.target.verdict(ratio, isa)] * with_targets]


def table(rows: Sequence[Row], with_targets: bool) -> str:
    """Rows that share their work name it, and seedbed's figure, once."""
    ratios = {"Ratio": (OURS, BEST_ISA)}
    if any(NARROW in row.figures for row in rows):
        ratios["With AVX2 alone"] = (NARROW, "avx2")
    heading = ["Work", "seedbed", "Beside", "Its figure"]
    for name in ratios:
        heading += [name, "Target"] if with_targets else [name]
    lines = [heading, ["---" if name in ("Work", "Beside") else "--:" for name in heading]]
    for number, row in enumerate(rows):
        repeats = number > 0 and rows[number - 1].work == row.work
        cells = ["", ""] if repeats else [row.work, row.figure(OURS)]
        cells += [f"{row.peer} ({row.way})" if row.way else row.peer, row.figure(row.peer)]
        for side, isa in ratios.values():
            cells += row.ratio_cells(side, isa, with_targets)
        lines.append(cells)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
