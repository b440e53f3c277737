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
# As natively, `fill` writes to memory that is there already. Node first runs code that it compiled
# in haste, and optimises it meanwhile on other threads.
TIMING = """
import { readFileSync } from "node:fs";
const [, dist, way, request] = process.argv;
const { tensor } = await import(`${dist}/seedbed.mjs`);

const clear = (...addresses) => addresses.forEach((at) => memory().fill(0, at, at + 4)) ?? 0;
const system = new Proxy({}, { get: (_, name) => name === "environ_sizes_get" ? clear : () => 0 });
const module = readFileSync(new URL(`${dist}/seedbed.wasm`));
const { instance } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: system });
const c = instance.exports;
const memory = () => new Uint8Array(c.memory.buffer);
c._initialize();
const [text, out] = [c.malloc(request.length), c.malloc(1 << 24)];
memory().set(Buffer.from(request), text);
function fill() {
  if (c.sb_js_get(text, request.length, 0) !== 200) throw new Error("refused");
  const size = c.sb_js_size();
  for (let done = 0; done < size; ) done += c.sb_js_read(done, size - done, out + done);
  c.sb_js_close();
  return size / 4;
}

const draw = way === "fill" ? fill : async () => (await tensor(request)).data.length;
const seconds = (start) => Object.values(process.cpuUsage(start)).reduce((a, b) => a + b) / 1e6;
async function rate(least) {
  let count = 0;
  const start = process.cpuUsage();
  while (seconds(start) < least) count += await draw();
  return count / seconds(start) / 1e6;
}
await rate(1);
console.log(await rate(0.3));"""
WAYS = {"wasm": "fill", "wasm, into a new typed array": "tensor"}


def wasm_rate(way: str, request: dict[str, Any]) -> float:
    arguments = [(BINARY.parent / "dist").as_uri(), way, json.dumps(request)]
    return float(subprocess.check_output(["node", "--input-type=module", "-e", TIMING, *arguments]))


def wasm_rows(rounds: int) -> Iterator[Row]:
    with our_workers() as ours:
        for engine, most in MOST_SLOWDOWN.items():
            request = request_for("normal", engine=engine)
            for side, worker in ours.workers.items():
                worker.choose(request=request, isa=OUR_ISAS[side])
            sides = {side: worker.rate for side, worker in ours.workers.items()}
            peers = {name: partial(wasm_rate, way, request) for name, way in WAYS.items()}
            rates = in_turns(rounds, {**sides, **peers})
            for name in WAYS:
                yield Row(f"`{engine}`, `normal`", rates, name, UNIT, Target(at_most=most))
