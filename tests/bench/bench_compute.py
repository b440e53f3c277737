"""The rows that run in process: kernels, engines, and how core scales."""

import platform
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from bench_rounds import CPUS, Row, Worker, in_turns
from harness import Server

# Large enough that a Python call costs nothing, and small enough to stay in the last cache.
COUNT = 2**20
UNIT = "M/s"

FRAMEWORKS = ("numpy", "torch", "jax", "tensorflow", "tensorflow-stateless")
NUMPY = ("numpy",)
MKL = ("mkl",) if platform.machine() == "x86_64" else ()

# Per op and dtype, its rows: the peers whose fastest is compared, and the target if there is one.
KERNELS: dict[tuple[str, str], list[tuple[tuple[str, ...], float | None]]] = {
    ("normal", "float32"): [(MKL, 1.2), (NUMPY, 6)],
    ("log_normal", "float32"): [(MKL, 1.4), (NUMPY, None)],
    ("uniform", "float32"): [(FRAMEWORKS, 3), (MKL, None), (NUMPY, None)],
    ("bernoulli", "float32"): [(FRAMEWORKS, 3), (MKL, None), (NUMPY, None)],
    ("randint", "int32"): [(FRAMEWORKS, 3), (MKL, None), (NUMPY, None)],
    ("truncated_normal", "float32"): [(FRAMEWORKS, 2), (NUMPY, None)],
    ("normal", "float64"): [(FRAMEWORKS, 2), (NUMPY, None)],
    ("normal", "bfloat16"): [(FRAMEWORKS, 2)],
    ("normal", "float16"): [(NUMPY, None)],
    ("bits", "uint32"): [(NUMPY, None)],
    ("permutation", "int64"): [(NUMPY, None)],
}


def kernel_rows(rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(Worker(name)) for name in ("seedbed", *FRAMEWORKS, *MKL)
        }
        for (op, dtype), rows in KERNELS.items():
            names = dict.fromkeys(["seedbed", *(peer for peers, _ in rows for peer in peers)])
            ways = {name: workers[name].choose(op=op, dtype=dtype, count=COUNT) for name in names}
            rates = in_turns(rounds, {name: workers[name].rate for name in names if ways[name]})
            shown = set()
            for peers, target in rows:
                medians = {peer: median(rates[peer]) for peer in peers if peer in rates}
                best = max(medians, key=medians.__getitem__, default=None)
                if best and best not in shown:
                    shown.add(best)
                    beside = f"{'fastest framework: ' * (len(peers) > 1)}{best} ({ways[best]})"
                    work = f"One core: `{op}`, {dtype}"
                    yield Row(work, rates["seedbed"], beside, rates[best], UNIT, target)


def engine_rows(rounds: int) -> Iterator[Row]:
    with Server() as server, Worker("seedbed") as ours:
        for engine in server.get("/v1/engines").json()["engines"]:
            name = engine["name"]
            if name == "philox":
                continue
            with Worker(name) as theirs:
                for op in ("uniform", "normal"):
                    offered = [d for row in engine["ops"] if row["op"] == op for d in row["dtypes"]]
                    dtype = "float32" if "float32" in offered else "float64"
                    request = {"engine": name, "op": op, "dtype": dtype}
                    libm = server.post("/v1/infer", {**request, "shape": COUNT}).json().get("libm")
                    ours.choose(**request, count=COUNT)
                    way = theirs.choose(op=op, dtype=dtype, count=COUNT)
                    rates = in_turns(rounds, {"ours": ours.rate, "theirs": theirs.rate})
                    work = f"One core: engine `{name}`, `{op}`, {dtype}{', libm' if libm else ''}"
                    target = 1 if libm else 1.5
                    yield Row(work, rates["ours"], f"{name} ({way})", rates["theirs"], UNIT, target)


def thread_rows(rounds: int) -> Iterator[Row]:
    if len(CPUS) < 2:
        raise RuntimeError("comparing two threads with one needs two CPUs")
    with (
        Worker("seedbed", CPUS[-2:]) as threaded,
        Worker("seedbed", CPUS[-2:-1]) as left,
        Worker("seedbed", CPUS[-1:]) as right,
    ):
        for worker in (threaded, left, right):
            threads = 2 if worker is threaded else 1
            worker.choose(op="normal", dtype="float32", count=4 * COUNT, threads=threads)

        def two_processes() -> float:
            left.start()
            return right.rate("wall") + left.finish("wall")

        rates = in_turns(
            3 * rounds,
            {
                "threads": partial(threaded.rate, "wall"),
                "one": partial(right.rate, "wall"),
                "processes": two_processes,
            },
        )
    reached = median(a / b for a, b in zip(rates["processes"], rates["one"], strict=True))
    work = "Two threads in `core/`: `normal`"
    yield Row(work, rates["threads"], "one thread", rates["one"], UNIT, min(1.8, reached))
    yield Row("Two processes: `normal`", rates["processes"], "one thread", rates["one"], UNIT)


def slice_rows(rounds: int) -> Iterator[Row]:
    with Worker("seedbed") as far, Worker("seedbed") as near:
        far.choose(op="normal", dtype="float32", count=COUNT, slice_from=2**50)
        near.choose(op="normal", dtype="float32", count=COUNT, slice_from=0)
        times = in_turns(
            rounds, {"far": lambda: COUNT / far.rate(), "near": lambda: COUNT / near.rate()}
        )
    # "The same time", with a tenth allowed for noise.
    work = "A slice of 2^20 at element 2^50"
    yield Row(work, times["far"], "at element 0", times["near"], "µs", at_most=1.1)
