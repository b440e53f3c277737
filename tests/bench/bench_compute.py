"""The rows that run in process: kernels, engines, test inputs, Python, and how core scales."""

import platform
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median
from typing import Any

from bench_rounds import CPUS, Worker, in_turns
from bench_table import OUR_ISAS, OURS, Row, Target
from bench_ways import ATTRS, CHOICES, EXPERTS, MEAN_GAP, SEED, TOP
from harness import BINARY, Server

# Large enough that a Python call costs nothing, and small enough to stay in the last cache.
COUNT = 2**20
SIDE = 2**10
UNIT = "M/s"
NO_TARGET = Target()

FRAMEWORKS = ("numpy", "torch", "jax", "tensorflow", "tensorflow-stateless")
NUMPY = ("numpy",)
MKL = ("mkl",) if platform.machine() == "x86_64" else ()
MKL_PHILOX = ("mkl-philox",) if MKL else ()

# Per op and dtype, its rows: the peers whose fastest is compared, and the target.
KERNELS: dict[tuple[str, str], list[tuple[tuple[str, ...], Target]]] = {
    ("normal", "float32"): [(MKL, Target(with_avx512=2.2)), (NUMPY, Target(6))],
    ("log_normal", "float32"): [(MKL, Target(with_avx512=2.5)), (NUMPY, NO_TARGET)],
    ("uniform", "float32"): [(MKL, Target(with_avx512=1)), (FRAMEWORKS, Target(3))],
    ("bernoulli", "float32"): [(MKL, Target(with_avx512=0.8)), (FRAMEWORKS, Target(3))],
    ("randint", "int32"): [(MKL, NO_TARGET), (FRAMEWORKS, Target(3))],
    ("truncated_normal", "float32"): [(FRAMEWORKS, Target(2))],
    ("normal", "float64"): [(MKL, Target(with_avx512=1.1)), (FRAMEWORKS, Target(2))],
    ("normal", "bfloat16"): [(FRAMEWORKS, Target(2))],
    ("normal", "float16"): [(NUMPY, NO_TARGET)],
    ("bits", "uint32"): [(NUMPY, NO_TARGET)],
    ("permutation", "int64"): [(NUMPY, NO_TARGET)],
}

# These hold on a CPU with VAES.
ARS_TARGETS = {
    ("uniform", "float32"): Target(1.5),
    ("normal", "float32"): Target(2.3),
    ("log_normal", "float32"): Target(1),
    ("bernoulli", "float32"): Target(1),
    ("randint", "int32"): Target(1),
    ("normal", "float64"): Target(1),
}

# Engines whose framework needs a GPU are set beside PyTorch on the CPU. `torch-2.6` has no rows of
# its own, since it runs the kernels of `torch`.
ENGINE_PEERS = {
    "philox": None,
    "ars": None,
    "torch-2.6": None,
    "torch-cuda": "torch",
    "webui-nv": "torch",
}
ENGINE_TARGETS = {
    ("torch", "normal"): Target(1.5, with_avx512=4),
    ("jax", "normal"): Target(1.5, with_avx512=4),
    ("tensorflow", "normal"): Target(1.5, with_avx512=6),
    ("torch-cuda", "normal"): Target(1, with_avx512=2),
    ("torch-cuda", "uniform"): NO_TARGET,
    ("webui-nv", "normal"): NO_TARGET,
}

# Per row, the name of NumPy's lines in bench_ways.py, and the request that replaces them.
INPUTS: dict[str, tuple[str, dict[str, Any]]] = {
    "`floats`, float32": ("floats", {"op": "floats"}),
    f"`choice` of {len(CHOICES)} values": (
        "choice",
        {"op": "choice", "attrs": {"values": CHOICES}},
    ),
    "`iota`, int32": ("iota", {"op": "iota", "dtype": "int32"}),
    "`iota` with `each` and `period`": (
        "cycle",
        {"op": "iota", "dtype": "int32", "attrs": {"each": 3, "period": 100}},
    ),
    "`offsets`": ("offsets", {"op": "offsets", "attrs": {"total": MEAN_GAP * COUNT}}),
    "`exponential`": ("exponential", {"op": "exponential"}),
    f"`permutation`, {TOP} of {EXPERTS} a row": (
        "routing",
        {"op": "permutation", "shape": [2**13, TOP], "attrs": {"n": EXPERTS}},
    ),
    "A causal mask": (
        "causal",
        {
            "op": "constant",
            "attrs": {"value": 0},
            "shape": [SIDE, SIDE],
            "patches": [{"where": {"band": [1, "inf"]}, "value": "-inf"}],
        },
    ),
}

SPECIAL_VALUES = {"where": {"p": 0.01}, "op": "choice", "attrs": {"values": "special"}}
NORMAL_WITH: dict[str, tuple[dict[str, Any], Target]] = {
    "with special values in 1%": ({"patches": [SPECIAL_VALUES]}, Target(0.5)),
    "with 2:4 sparsity": ({"patches": [{"where": {"n_of_m": [2, 4]}, "value": 0}]}, Target(0.5)),
    "in float4": ({"dtype": "float4_e2m1fn"}, Target(0.5)),
    "cast to bfloat16": ({"cast": "bfloat16"}, NO_TARGET),
    "transposed": ({"transpose": [1, 0]}, Target(0.25)),
    "symmetric": ({"symmetric": True}, NO_TARGET),
}


def request_for(op: str, **fields: Any) -> dict[str, Any]:
    return {"op": op, "shape": [COUNT], "seed": SEED, "attrs": ATTRS.get(op, {}), **fields}


class OurWorkers:
    """seedbed, once for each instruction set that the tables show."""

    def __init__(self, workers: Mapping[str, Worker]) -> None:
        self.workers = workers

    def beside(
        self, rounds: int, request: dict[str, Any], peers: Mapping[str, Worker], **how: bool
    ) -> dict[str, list[float]]:
        """The rates of seedbed on the request, and of the peers on what they have chosen."""
        for side, worker in self.workers.items():
            worker.choose(request=request, isa=OUR_ISAS[side], **how)
        sides = {**self.workers, **peers}
        return in_turns(rounds, {side: worker.rate for side, worker in sides.items()})


@contextmanager
def our_workers() -> Iterator[OurWorkers]:
    with ExitStack() as stack:
        yield OurWorkers({side: stack.enter_context(Worker("seedbed")) for side in OUR_ISAS})


def kernel_rows(rounds: int) -> Iterator[Row]:
    with our_workers() as ours, ExitStack() as stack:
        workers = {
            name: stack.enter_context(Worker(name)) for name in (*FRAMEWORKS, *MKL, *MKL_PHILOX)
        }
        for (op, dtype), listed in KERNELS.items():
            rows = [*listed, (MKL_PHILOX, NO_TARGET)] if (op, dtype) in ARS_TARGETS else listed
            names = [peer for peers, _ in rows for peer in peers]
            ways = {name: workers[name].choose(op=op, dtype=dtype, count=COUNT) for name in names}
            able = {name: workers[name] for name in names if ways[name]}
            rates = ours.beside(rounds, request_for(op, dtype=dtype), able)
            for peers, target in rows:
                if medians := {peer: median(rates[peer]) for peer in peers if peer in able}:
                    best = max(medians, key=medians.__getitem__)
                    yield Row(f"`{op}`, {dtype}", rates, best, UNIT, target, ways[best])


def ars_rows(rounds: int) -> Iterator[Row]:
    with our_workers() as ours, Worker("mkl") as mkl:
        for (op, dtype), target in ARS_TARGETS.items() if MKL else ():
            way = mkl.choose(op=op, dtype=dtype, count=COUNT)
            rates = ours.beside(rounds, request_for(op, dtype=dtype, engine="ars"), {"mkl": mkl})
            yield Row(f"`{op}`, {dtype}", rates, "mkl", UNIT, target, way)


def engine_requests(engine: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for op in ("uniform", "normal"):
        if offered := [d for row in engine["ops"] if row["op"] == op for d in row["dtypes"]]:
            dtype = "float32" if "float32" in offered else "float64"
            card = {"device": "A100"} if engine["name"] == "torch-cuda" else {}
            yield request_for(op, engine=engine["name"], dtype=dtype, **card)


def engine_rows(rounds: int) -> Iterator[Row]:
    with Server() as server, our_workers() as ours:
        for engine in server.get("/v1/engines").json()["engines"]:
            name = engine["name"]
            peer = ENGINE_PEERS.get(name, name)
            if not peer:
                continue
            with Worker(peer) as theirs:
                for request in engine_requests(engine):
                    op, dtype = request["op"], request["dtype"]
                    libm = server.post("/v1/infer", request).json().get("libm")
                    way = theirs.choose(op=op, dtype=dtype, count=COUNT)
                    rates = ours.beside(rounds, request, {peer: theirs})
                    work = f"`{name}`, `{op}`, {dtype}"
                    work += f", as on an {request['device']}" if "device" in request else ""
                    target = ENGINE_TARGETS.get((name, op), Target(1 if libm else 1.5))
                    yield Row(work, rates, peer, UNIT, target, way)


def input_rows(rounds: int) -> Iterator[Row]:
    with our_workers() as ours, Worker("numpy-lines") as numpy, Worker("numpy-lines") as memset:
        for work, (lines, fields) in INPUTS.items():
            request = request_for(**fields)
            way = numpy.choose(lines=lines, shape=request["shape"])
            peers = {"numpy": numpy}
            # Counting costs so little that writing the memory is the limit.
            if lines == "iota":
                memset.choose(lines="memset", shape=request["shape"])
                peers["memset"] = memset
            rates = ours.beside(rounds, request, peers)
            target = NO_TARGET if "patches" in fields else Target(3)
            yield Row(work, rates, "numpy", UNIT, target, way)
            if "memset" in peers:
                yield Row(work, rates, "memset", UNIT)


def field_rows(rounds: int) -> Iterator[Row]:
    square = request_for("normal", shape=[SIDE, SIDE])
    with Worker("seedbed") as plain, Worker("seedbed") as changed:
        plain.choose(request=square)
        for work, (fields, target) in NORMAL_WITH.items():
            changed.choose(request={**square, **fields})
            rates = in_turns(rounds, {OURS: changed.rate, "plain `normal`": plain.rate})
            yield Row(f"`normal` {work}", rates, "plain `normal`", UNIT, target)


def block_rows(rounds: int) -> Iterator[Row]:
    """`bits` is at its fastest in uint32, whose elements are four bytes."""
    with Worker("seedbed") as bits, Worker("seedbed") as codes:
        bits.choose(request=request_for("bits"))
        for block in ("q8_0", "q4_0", "q4_k", "iq1_m", "mxfp4", "nvfp4"):
            codes.choose(request=request_for("codes", dtype=block, shape=[4 * COUNT]))
            rates = in_turns(rounds, {OURS: codes.rate, "`bits`": lambda: 4 * bits.rate()})
            yield Row(f"`codes`, {block}", rates, "`bits`", "MB/s", Target(0.5))


def two_cpus() -> list[int]:
    if len(CPUS) < 2:
        raise RuntimeError("these rows need two CPUs")
    return CPUS[-2:]


def python_rows(rounds: int) -> Iterator[Row]:
    wheels = BINARY.parent / "tests" / "bench" / "wheels"
    with Worker("wheel", two_cpus(), wheels) as ours, Worker("randn", two_cpus()) as theirs:

        def timed(shape: list[int], **more: str) -> dict[str, list[float]]:
            ours.choose(shape=shape, **more)
            theirs.choose(shape=shape)
            sides = {OURS: ours, "`torch.randn`": theirs}
            return in_turns(rounds, {side: partial(w.rate, "wall") for side, w in sides.items()})

        large = [4096, 4096]
        yield Row("`normal`, 4096 x 4096", timed(large), "`torch.randn`", UNIT, Target(4))
        work = 'The same with `engine="torch"`'
        yield Row(work, timed(large, engine="torch"), "`torch.randn`", UNIT)
        times = {side: [4 * 128 / r for r in rates] for side, rates in timed([4, 128]).items()}
        yield Row("`normal`, 4 x 128: time", times, "`torch.randn`", "µs", Target(at_most=5))
    with Worker("model", two_cpus(), wheels) as ours, Worker("model", two_cpus(), wheels) as theirs:
        for model in ("GPT-2", "ResNet-50", "UNet", "Small layers"):
            theirs.choose(model=model, count=1)
            for engine in ("philox", "torch", "torch-cuda"):
                ours.choose(model=model, count=1, engine=engine)
                sides = {OURS: ours, "plain": theirs}
                rates = in_turns(rounds, {s: partial(w.rate, "wall") for s, w in sides.items()})
                times = {side: [1e-3 / rate for rate in each] for side, each in rates.items()}
                work, target = f"{model}, `{engine}`", Target(at_most=1)
                yield Row(work, times, "plain", "ms", target, on_page=model != "UNet")


def scaling_rows(rounds: int) -> Iterator[Row]:
    with (
        Worker("seedbed", two_cpus()) as threaded,
        Worker("seedbed", CPUS[-2:-1]) as left,
        Worker("seedbed", CPUS[-1:]) as right,
    ):

        def two_processes() -> float:
            left.start()
            return right.rate("wall") + left.finish("wall")

        for engine, count, least in (("philox", 4 * COUNT, 1.8), ("torch", 64 * COUNT, 1.6)):
            request = request_for("normal", engine=engine, shape=[count])
            for worker in (threaded, left, right):
                worker.choose(request=request, threads=2 if worker is threaded else 1)
            sides: dict[str, Callable[[], float]] = {
                OURS: partial(threaded.rate, "wall"),
                "one thread": partial(right.rate, "wall"),
                "two processes": two_processes,
            }
            rates = in_turns(2 * rounds, sides)
            # Two processes share nothing, so they show what the second CPU is worth.
            work = f"Two threads: `{engine}`, `normal`"
            yield Row(work, rates, "one thread", UNIT, Target(least))
            yield Row(work, rates, "two processes", UNIT)

        for worker, first in ((threaded, 2**50), (right, 0)):
            sliced = request_for("normal", shape=[2**51], slice=f"{first}:{first + COUNT}")
            worker.choose(request=sliced)
        times = in_turns(
            rounds,
            {OURS: lambda: COUNT / threaded.rate(), "at element 0": lambda: COUNT / right.rate()},
        )
    # "The same time", with a tenth allowed for noise.
    work = "A slice of 2^20 at element 2^50: time"
    yield Row(work, times, "at element 0", "µs", Target(at_most=1.1))
