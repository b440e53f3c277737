"""Times one library inside its venv. It answers each line of JSON on stdin with one on stdout.

{"choose": work} tries the ways to do that work, keeps the fastest, and answers its name (or null).
{"seconds": s} repeats that way for so long, and answers elements a second by both clocks.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from bench_ways import PEERS, Ways

TRIAL_SECONDS = 0.02


def calls_a_second(way: Callable[[], object], seconds: float) -> dict[str, float]:
    calls = 0
    cpu, wall = time.process_time(), time.perf_counter()
    while calls == 0 or time.perf_counter() - wall < seconds:
        way()
        calls += 1
    return {
        "cpu": calls / (time.process_time() - cpu),
        "wall": calls / (time.perf_counter() - wall),
    }


def fastest(ways: Ways) -> str | None:
    def best_of_two(name: str) -> float:
        """The first trial also compiles, and warms the buffer."""
        return max(calls_a_second(ways[name], TRIAL_SECONDS)["cpu"] for _ in range(2))

    return max(ways, key=best_of_two, default=None)


def ways_for(peer: str, work: dict[str, Any]) -> Ways:
    if peer != "seedbed":
        return PEERS[peer](work["op"], work["dtype"], work["count"])
    from bench_core import seedbed_ways

    return seedbed_ways(**work)


def main() -> None:
    peer, *cpus = sys.argv[1:]
    # Before any import, so that thread pools see only these CPUs.
    os.sched_setaffinity(0, map(int, cpus))
    # Frameworks print to standard output too.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        order = json.loads(line)
        answer: object
        if "choose" in order:
            ways, count = ways_for(peer, order["choose"]), order["choose"]["count"]
            answer = name = fastest(ways)
        else:
            assert name
            rates = calls_a_second(ways[name], order["seconds"])
            answer = {clock: count * calls for clock, calls in rates.items()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
