"""Times one library inside its venv. It answers each line of JSON on stdin with one on stdout.

{"choose": work} tries the ways to do that work, keeps the fastest, and answers its name (or null).
{"seconds": s} repeats that way for so long, and answers elements a second by both clocks.
"""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from bench_ways import PEERS, Ways

TRIALS = 8
TRIAL_SECONDS = 0.01
FINALISTS = 6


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
    """Trials take turns and the best counts, so neither compiling nor a slow spell decides."""
    best = dict.fromkeys(ways, 0.0)
    for trial in range(TRIALS if len(ways) > 1 else 1):
        ranking = sorted(best, key=best.__getitem__, reverse=True)
        for name in ranking if trial < TRIALS / 2 else ranking[:FINALISTS]:
            best[name] = max(best[name], calls_a_second(ways[name], TRIAL_SECONDS)["cpu"])
    return max(best, key=best.__getitem__, default=None)


def ways_for(peer: str, work: dict[str, Any]) -> tuple[Ways, int]:
    """The ways, and how many elements each makes."""
    if peer != "seedbed":
        return PEERS[peer](**work), work.get("count") or math.prod(work["shape"])
    from bench_core import seedbed_way

    way, count = seedbed_way(**work)
    return {"seedbed": way}, count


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
            ways, count = ways_for(peer, order["choose"])
            answer = name = fastest(ways)
        else:
            assert name
            rates = calls_a_second(ways[name], order["seconds"])
            answer = {clock: count * calls for clock, calls in rates.items()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
