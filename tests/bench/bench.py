"""Measure seedbed beside its peers, and print one Markdown table. Run it as `make bench`."""

import argparse
import json
import platform
import subprocess

from bench_compute import COUNT, engine_rows, kernel_rows, slice_rows, thread_rows
from bench_rounds import CPUS, Row
from bench_serving import http_rows, size_rows
from harness import host_isas

GROUPS = {
    "kernels": [kernel_rows],
    "engines": [engine_rows],
    "http": [http_rows],
    "scaling": [thread_rows, slice_rows, size_rows],
}


def hardware() -> str:
    listing = json.loads(subprocess.check_output(["env", "LC_ALL=C", "lscpu", "--json"]))["lscpu"]
    facts = {entry["field"]: entry["data"] for entry in listing}
    model = facts.get("Model name:", "unknown CPU")
    if "CPU family:" in facts:
        model += f" (family {facts['CPU family:']}, model {facts['Model:']})"
    libc = " ".join(platform.libc_ver())
    return f"{model}, {len(CPUS)} CPUs, {platform.machine()}, {host_isas()[-1]}, {libc}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=GROUPS)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    print(f"Hardware: {hardware()}.\n")
    print(
        f"Figures are medians of {args.rounds} interleaved rounds, and a ratio is the median of "
        f"the rounds' ratios. One-core rows make {COUNT:,} elements a call, and count million "
        "elements a second of CPU time. Each peer takes its fastest way, named in brackets.\n"
    )
    print(Row.HEADING, flush=True)
    for group in args.groups:
        for rows in GROUPS[group]:
            for row in rows(args.rounds):
                print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
