"""Runs one framework's programs, and prints what each shows, as lines of printouts.jsonl."""

import json
import sys
from typing import Any

CHAIN = "k = R.key({seed})\nfor _ in range(5): k, s = R.split(k)\n"
LECUN = "from jax.nn.initializers import lecun_normal\n"
SHUFFLE = "random.getrandbits(99999); x = list(range(512)); random.shuffle(x)\nx"
LEGACY = {"engine": "numpy-legacy"}
LINEN = {"key_path": [{"flax": ["Dense_0", 1]}]}  # which folds in 2998342421
# By environment: how a program begins; then its seed, its lines, and a part of its request.
PROGRAMS: dict[str, tuple[str, list[tuple[int, str, dict[str, Any]]]]] = {
    "torch": (
        "import torch; torch.manual_seed({seed})",
        [
            (42, "torch.randn(2, 3)", {"op": "normal", "shape": [2, 3], "offset": None}),
            (0, "torch.randn(3, 6, requires_grad=True)", {"op": "normal", "shape": [3, 6]}),
            (7, "torch.rand(5, dtype=torch.float64)", {"op": "uniform", "dtype": "float64"}),
            (1, "torch.randn(8, 4).bfloat16()", {"op": "normal", "shape": [8, 4]}),
            (1, "torch.rand(20, dtype=torch.float16)", {"op": "uniform", "dtype": "float16"}),
            (42, "torch.randn(100, 300)", {"shape": [100, 300]}),
            (42, "torch.randn(1500)", {"shape": [1500]}),
            (42, "torch.randn(3, 37, 41)", {"shape": [3, 37, 41]}),
            (42, "torch.randn(64, 64).flatten()[70:75]", {"slice": "70:75"}),
            (99, "torch.rand(7); torch.poisson(torch.ones(999))\ntorch.randn(4, 4)", {}),
            (99, "torch.randn(3); torch.empty(5).cauchy_()\ntorch.randn(6)", {"shape": [6]}),
            (0, "torch.nn.Linear(20, 3).weight", {"op": "uniform", "shape": [3, 20]}),
            (0, "torch.nn.Linear(100, 64).weight", {"shape": [64, 100]}),
            (0, "torch.nn.Linear(100, 64).bias", {"offset": 6400}),
            (3, "torch.randn(2, 8, dtype=torch.bfloat16).float()", {"op": "normal"}),
            (0, "torch.randn(2, 4) * 1e-5", {"attrs": {"mean": 0, "std": 1e-5}}),
            (0, "torch.randint(0, 100, (3, 4))", {"attrs": {"low": 0, "high": 100}}),
            (123, "torch.randperm(20)", {"op": "permutation"}),
            (42, "torch.nn.Linear(784, 128)\ntorch.randperm(60000)", {"offset": 100480}),
            (0, "torch.rand(9001)\ntorch.randperm(300)", {"op": "permutation", "offset": 9001}),
            (0, "torch.rand(6, 8) < 0.3", {"op": "bernoulli", "attrs": {"p": 0.3}}),
            (1, "torch.bernoulli(torch.full((50,), 0.5))", {"op": "bernoulli", "dtype": "float32"}),
            (1, "torch.empty(64).bernoulli_(0.7)", {"op": "bernoulli_scalar"}),
            (0, "torch.view_as_real(torch.randn(3, dtype=torch.cfloat))", {"shape": [3, 2]}),
            (42, "[torch.rand(()) for _ in range(4)]", {"op": "uniform"}),
        ],
    ),
    "torch26": (
        "import torch; torch.manual_seed({seed})",
        [(0, "torch.randn(4, 8, dtype=torch.bfloat16)", {"engine": "torch-2.6"})],
    ),
    "numpy": (
        "import random, numpy as np\n"
        "np.random.seed({seed}); random.seed({seed}); rng = np.random.default_rng({seed})",
        [
            (42, "rng.normal(size=(2, 2))", {"op": "normal", "shape": [2, 2]}),
            (42, "rng.gamma(2, size=1000)\nrng.normal(size=4)", {"op": "normal"}),
            (5, "rng.random(3, dtype=np.float32)", {"op": "uniform", "dtype": "float32"}),
            (0, "rng.normal(170, 7.5, 6)", {"attrs": {"mean": 170, "std": 7.5}}),
            (0, "str(rng.normal(size=(50, 70)))", {"shape": [50, 70]}),
            (0, "rng.integers(1, 7, 20)", {"attrs": {"low": 1, "high": 7}}),
            (1, "np.random.rand(40, 50)", LEGACY | {"shape": [40, 50]}),
            (0, "np.random.randn(4).astype('f4')", {"engine": "numpy-legacy", "cast": "float32"}),
            (0, "list(np.random.uniform(-1, 1, 5))", {"engine": "numpy-legacy"}),
            *[
                (
                    seed,
                    "np.random.poisson(3, 101); np.random.beta(2, 5, 77)\nnp.random.randn(4)",
                    {"engine": "numpy-legacy", "op": "normal"},
                )
                for seed in (0, 1, 2, 3)
            ],
            (0, "np.random.randn(5001)\nnp.random.permutation(1797)", LEGACY | {"shape": [1797]}),
            (5, "rng.integers(2, size=40, dtype=bool)", {"op": "randint", "dtype": "bool"}),
            (1, SHUFFLE, {"engine": "python", "op": "permutation"}),
            (42, "random.random()", {"engine": "python", "op": "uniform"}),
            (3, "random.betavariate(2, 3)\n[random.gauss() for _ in 'abc']", {"engine": "python"}),
        ],
    ),
    "jax": (
        "import jax.random as R",
        [
            (0, "R.normal(R.key({seed}), (2, 3))", {"op": "normal", "key_path": None}),
            (42, CHAIN + "str(R.uniform(s, (3,)))", {"op": "uniform"}),
            (1, "R.normal(R.fold_in(R.key({seed}), 100), (12,), 'bfloat16')", {"op": "normal"}),
            (0, LECUN + "lecun_normal()(R.fold_in(R.key({seed}), 2998342421), (3, 4))", LINEN),
            (0, "R.normal(R.key({seed}), (6,)) * 0.02", {"then": [{"mul": 0.02}]}),
            (0, "R.bernoulli(R.key({seed}), 0.8, (8, 8))", {"attrs": {"p": 0.8}}),
        ],
    ),
    "jax04": (
        "import jax.random as R",
        [
            (0, "R.normal(R.split(R.key({seed}), 3)[2], (5,))", {"engine": "jax-0.4"}),
            (0, "R.normal(R.key({seed}), (100, 100))", {"engine": "jax-0.4", "shape": [100, 100]}),
            (
                0,
                "str(R.normal(R.key({seed}), (784, 123)))",
                {"engine": "jax-0.4", "shape": [784, 123]},
            ),
            (7, "str(R.uniform(R.fold_in(R.key({seed}), 3), (1797,)))", {"engine": "jax-0.4"}),
        ],
    ),
    "tensorflow": (
        "import tensorflow as tf; tf.random.set_seed({seed})",
        [
            (42, "tf.random.normal([2, 3])", {"op": "normal", "shape": [2, 3]}),
            (1, "tf.random.normal([2]); tf.random.gamma([9], 2.)\nstr(tf.random.uniform([4]))", {}),
            (0, "tf.Variable(tf.random.truncated_normal([40, 30], seed=7))", {"seed2": 7}),
            (42, "tf.random.stateless_normal([3], [42, 1])", {"engine": "tensorflow-stateless"}),
        ],
    ),
}


def main(environment: str) -> None:
    start, programs = PROGRAMS[environment]
    for seed, lines, expected in programs:
        program = lines.format(seed=seed)
        before, _, last = program.rpartition("\n")
        names: dict[str, Any] = {}
        exec(f"{start.format(seed=seed)}\n{before}", names)
        shown = eval(last, names)
        printed = shown if isinstance(shown, str) else repr(shown)
        request = {"engine": environment, "seed": seed, **expected}
        print(json.dumps({"program": program, "printed": printed, "request": request}))


if __name__ == "__main__":
    main(sys.argv[1])
