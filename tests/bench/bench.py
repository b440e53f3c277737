"""Measure seedbed beside its peers, and print Markdown tables. Run it as `make bench`."""

import argparse
import json
import platform
import re
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench_base import base_rows
from bench_compute import (
    ars_rows,
    block_rows,
    engine_rows,
    field_rows,
    input_rows,
    kernel_rows,
    python_rows,
    scaling_rows,
)
from bench_rounds import BEST_ISA, CPUS
from bench_serving import bundle_rows, http_rows, size_rows, summary_rows
from bench_table import Row, table
from bench_wasm import wasm_rows
from harness import ROOT

PAGE = ROOT / "docs" / "performance.md"

GROUPS: dict[str, list[Callable[[int], Iterator[Row]]]] = {
    "kernels": [kernel_rows],
    "ars": [ars_rows],
    "engines": [engine_rows],
    "inputs": [input_rows, field_rows, block_rows],
    "python": [python_rows],
    "wasm": [wasm_rows],
    "http": [http_rows],
    "summary": [summary_rows],
    "scaling": [scaling_rows, size_rows, bundle_rows],
}


def conditions(rounds: int) -> str:
    listing = json.loads(subprocess.check_output(["env", "LC_ALL=C", "lscpu", "--json"]))["lscpu"]
    facts = {entry["field"]: entry["data"] for entry in listing}
    model = facts.get("Model name:", "unknown CPU")
    if "CPU family:" in facts:
        model += f" (family {facts['CPU family:']}, model {facts['Model:']})"
    libc = " ".join(platform.libc_ver())
    return f"Measured in {rounds} rounds on {len(CPUS)} CPUs of: {model}, `{BEST_ISA}`, {libc}."


def write_on_page(name: str, text: str) -> None:
    between_marks = rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
    page, found = re.subn(between_marks, lambda m: f"{m[1]}{text}\n{m[2]}", PAGE.read_text())
    if found != 1:
        raise RuntimeError(f"{PAGE} has no one place marked for {name}")
    PAGE.write_text(page)


def run_group(name: str, rounds: int, write_page: bool) -> bool:
    """A group that fails shows the rows that it has, and does not stop the others."""
    start = time.monotonic()
    rows: list[Row] = []
    complete = True
    for source in GROUPS[name]:
        try:
            for row in source(rounds):
                rows.append(row)
        except Exception:
            traceback.print_exc()
            complete = False
    print(f"\n## {name} ({time.monotonic() - start:.0f} s)\n")
    print(table(rows, with_targets=True), flush=True)
    if write_page and complete and name != "base":
        write_on_page(name, table([row for row in rows if row.on_page], with_targets=False))
        write_on_page("conditions", conditions(rounds))
    return complete


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=[*GROUPS, "base"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--base", type=Path, help="the build folder that `base` compares with")
    parser.add_argument("--write-page", action="store_true")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if "base" in args.groups:
        if not args.base or not (args.base / "libseedbed.so").exists():
            parser.error("the group `base` needs BASE, a folder with seedbed and libseedbed.so")
        GROUPS["base"] = [partial(base_rows, args.base.resolve())]
    print(conditions(args.rounds), f"{PAGE.relative_to(ROOT)} gives the method.")
    if failed := [g for g in args.groups if not run_group(g, args.rounds, args.write_page)]:
        sys.exit(f"These groups failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
