"""The native library beside seedbed.wasm in Node, each on one thread, by CPU time."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

from bench_compute import UNIT, our_workers, request_for
from bench_rounds import in_turns
from bench_table import OUR_ISAS, Row, Target
from harness import BINARY

MOST_SLOWDOWN = {"philox": 5, "torch": 25}
# Node first runs code that it compiled in haste, and optimises it meanwhile on other threads.
TIMING = """
const { tensor } = await import(process.argv[1]);
const seconds = (start) => Object.values(process.cpuUsage(start)).reduce((a, b) => a + b) / 1e6;
async function rate(least) {
  let count = 0;
  const start = process.cpuUsage();
  while (seconds(start) < least) count += (await tensor(process.argv[2])).data.length;
  return count / seconds(start) / 1e6;
}
await rate(2);
console.log(await rate(0.3));"""


def wasm_rate(request: dict[str, Any]) -> float:
    module = (BINARY.parent / "dist/seedbed.mjs").as_uri()
    command = ["node", "--input-type=module", "-e", TIMING, module, json.dumps(request)]
    return float(subprocess.check_output(command))


def wasm_rows(rounds: int) -> Iterator[Row]:
    with our_workers() as ours:
        for engine, most in MOST_SLOWDOWN.items():
            request = request_for("normal", engine=engine)
            for side, worker in ours.workers.items():
                worker.choose(request=request, isa=OUR_ISAS[side])
            sides = {side: worker.rate for side, worker in ours.workers.items()}
            rates = in_turns(rounds, {**sides, "wasm in Node": partial(wasm_rate, request)})
            yield Row(f"`{engine}`, `normal`", rates, "wasm in Node", UNIT, Target(at_most=most))
