"""The pytest plugin, with torch tensors. `make use-test` runs it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import seedbed
from harness import BINARY

torch = pytest.importorskip("torch", reason="`make use-test` runs it")
from safetensors.torch import load_file  # noqa: E402

XDIST = ("-p", "xdist.plugin", "-n", "2")


@pytest.fixture
def suite(tmp_path):
    """Runs the tests in tmp_path. It borrows xdist from the tests' own environment."""
    borrowed = next(Path(sys.prefix).with_name("test").glob("lib/*/site-packages"))
    settings = {"PYTHONPATH": f"{os.environ['PYTHONPATH']}:{borrowed}"}
    settings["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

    def run(outcome, *flags, **more):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "seedbed.pytest_plugin", *flags]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings | more, capture_output=True, text=True
        )
        assert f"\n{outcome} in " in done.stdout, done.stdout + done.stderr
        return done.stdout

    return run


def remade(printed, folder):
    """The tensors that a failure's lines give."""
    for line in re.findall(r"^seedbed get.*", printed, re.M):
        subprocess.run(line, shell=True, cwd=folder, env={"PATH": str(BINARY.parent)}, check=True)
        yield from load_file(folder / line.split(" -o ")[1].split()[0]).values()


def same(ours, theirs):
    return all(a.dtype == b.dtype and torch.equal(a, b) for a, b in zip(ours, theirs, strict=True))


INPUTS = """
import torch

def test_it(seedbed_draw):
    p = torch.linspace(0, 1, 12).view(3, 4).T
    drawn = [
        seedbed_draw("half", "normal", torch.Size([2, 3]), dtype=torch.bfloat16, std=0.5),
        seedbed_draw("cast", "normal", 5, cast=torch.float16),
        seedbed_draw("placed", "randint", (2, 2), high=9, device="cpu"),
        seedbed_draw("leaf", "uniform", (), requires_grad=True),
        seedbed_draw("like", "normal", like=p.double()),
        seedbed_draw("strided", "normal", (1, 2, 3, 4), device="cpu",
                     memory_format=torch.channels_last),
        seedbed_draw("card", "normal", 3, engine="torch-cuda", device="RTX 4090"),
        seedbed_draw("mask", "bernoulli", x=p, dtype=torch.bool),
        seedbed_draw("complex", "normal", 3, engine="torch", dtype=torch.complex64),
    ]
    seedbed_draw("large", "bernoulli", x=torch.zeros(2000), device="cpu")
    torch.save(drawn, "drawn")
    assert False
"""


def test_inputs_are_torch_tensors_and_a_failure_prints_them(suite, tmp_path):
    (tmp_path / "test_x.py").write_text(INPUTS)
    printed = suite("1 failed", *XDIST)
    drawn = torch.load(tmp_path / "drawn")
    assert same(remade(printed, tmp_path), drawn)
    assert [tensor.dtype for tensor in drawn[:2]] == [torch.bfloat16, torch.float16]
    assert drawn[3].requires_grad
    assert drawn[5].is_contiguous(memory_format=torch.channels_last)
    assert "# large, from an x that is too large" in printed


OUTPUTS = """
import os, pytest, torch

@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_it(seedbed_draw, seedbed_expect, dtype):
    x = seedbed_draw("x", "normal", (8, 6), dtype=getattr(torch, dtype), requires_grad=True)
    seedbed_expect("picks", x.argmax(1))
    if os.environ["FAULT"] == "none, but contiguous":
        seedbed_expect("y", x.T[::2].contiguous())
    else:
        seedbed_expect("y", x.T[::2] if not os.environ["FAULT"] else x[:, ::2].reshape(3, 8))
"""


def test_outputs_are_held_to_their_sketches(suite, tmp_path):
    (tmp_path / "test_x.py").write_text(OUTPUTS)
    suite("2 passed", "--seedbed-update", *XDIST, FAULT="")
    assert len(json.loads((tmp_path / "test_x.sketches.json").read_text())) == 2
    suite("2 passed", FAULT="none, but contiguous")
    assert "'y' has a relative error of about" in suite("2 failed", FAULT="not transposed")


def test_a_tensors_sketch_is_that_of_its_values():
    x = torch.linspace(-2, 2, 24).view(4, 6)
    pairs = torch.complex(x, x.flip(0))
    for tensor in (
        *(x.to(dtype).T for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.int8, torch.bool)),
        *(x[::2, 1::3], x[1:2, 3], x[1, 1], x[:0], x[0].expand(3, 6), x.clone().requires_grad_()),
        *(pairs.conj(), pairs.conj().imag, pairs.cdouble().T),
    ):
        values = tensor.detach().resolve_conj().resolve_neg()
        wide = values.double() if tensor.is_floating_point() else values
        assert seedbed.sketch(tensor) == seedbed.sketch(wide.contiguous().numpy())
    narrow = {"shape": (3, 4), "dtype": "float4_e2m1fn", "seed": 0}
    assert seedbed.sketch(seedbed.torch.tensor("normal", **narrow)) == seedbed.sketch(
        seedbed.tensor("normal", **narrow)
    )


UNCHANGED = """
import pytest, torch
AT_IMPORT = torch.rand(2)

@pytest.fixture(scope="module")
def shared():
    return torch.rand(2)

@pytest.mark.parametrize("case", "ab")
def test_it(case, shared):
    torch.manual_seed(0)
    drawn = [
        torch.randn(3, dtype=torch.bfloat16),
        torch.empty(3, 4).T.uniform_(),
        torch.randperm(5),
        torch.multinomial(torch.ones(2, 9), 3),
    ]
    torch.save([AT_IMPORT, shared, *drawn], case)
    assert case == "a"
"""


def test_a_suite_that_was_never_changed(suite, tmp_path):
    def run(outcome, *flags):
        return suite(outcome, "--seedbed-torch", *flags), torch.load(tmp_path / "b")

    (tmp_path / "test_old.py").write_text(UNCHANGED)
    _, together = run("1 failed, 1 passed")
    assert not torch.equal(torch.load(tmp_path / "a")[2], together[2])
    _, reseeded = run("1 failed", "test_old.py::test_it[b]", "--seedbed-seed", "1")
    assert not any(map(torch.equal, reseeded, together))
    printed, apart = run("1 failed, 1 passed", *XDIST)
    assert same(apart, together)
    assert same(remade(printed, tmp_path), together)
