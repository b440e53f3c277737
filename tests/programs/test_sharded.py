"""load_, and sharded weights under FSDP2. `make use-test` runs it."""

import os
import subprocess
import sys

import pytest
import seedbed

torch = pytest.importorskip("torch", reason="`make use-test` runs it")
import ranks  # noqa: E402
from torch import nn  # noqa: E402


def same(a, b):
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_fsdp2_from_the_meta_device_gives_the_same_weights_on_any_ranks(count, tmp_path):
    settings = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    commands = [
        [sys.executable, ranks.__file__, str(r), str(count), tmp_path] for r in range(count)
    ]
    processes = [subprocess.Popen(command, env=settings) for command in commands]
    try:
        assert [process.wait(400) for process in processes] == [0] * count
    finally:
        for process in processes:
            process.kill()
    model = ranks.small_model()
    for rank in range(count):
        results = torch.load(tmp_path / f"{rank}.pt")
        whole = seedbed.torch.bundle(ranks.REQUEST | {"tensors": model.state_dict()})
        assert same(results["loaded"], whole)
        for engine in ("philox", "torch", "torch-cuda"):
            ranks.initialise(model, engine)
            assert same(results[engine], model.state_dict()), engine
        shares = results["shares held"]
        print(f"rank {rank} of {count} grew by at most {max(shares):.2f} of the tensor")
        assert shares == pytest.approx([1 / count] * len(shares), abs=0.15)


@pytest.mark.parametrize("is_served", [False, True])
def test_load_is_load_state_dict(server, is_served):
    def tied():
        model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4), nn.Conv2d(2, 3, 2))
        model[1].weight = model[0].weight
        return model.to(memory_format=torch.channels_last)

    client = seedbed.Client(server.url, cache="") if is_served else None
    state = tied().state_dict()
    draws = [{"name": name, "like": tensor} for name, tensor in state.items()]
    for request in (
        {"op": "normal", "cast": "bfloat16", "tensors": state},
        {"engine": "torch", "seed": 1, "op": "uniform", "draws": draws},
    ):
        expected = tied()
        expected.load_state_dict(seedbed.torch.bundle(request))
        loaded = seedbed.torch.load_(tied(), request, client=client)
        assert same(loaded.state_dict(), expected.state_dict())
    del state["1.weight"]
    seedbed.torch.load_(tied(), {"op": "normal", "tensors": state}, client=client)


@pytest.mark.parametrize(
    ("tensors", "words"),
    [
        ({"weight": {"shape": [3, 2]}}, "lacks: 'bias'"),
        ({"weight": {"shape": [3, 2]}, "bias": {"shape": 3}, "b": {"shape": 3}}, "no such.*'b'"),
        ({"weight": {"shape": [3, 2]}, "bias": {"shape": 4}}, "shape.*'bias'"),
        ({"weight": {"shape": [3, 2]}, "bias": {"shape": 3, "dtype": "complex64"}}, "cannot hold"),
    ],
)
def test_a_request_that_does_not_fit_changes_nothing(tensors, words):
    model = nn.Linear(2, 3)
    before = model.weight.clone()
    with pytest.raises(ValueError, match=words):
        seedbed.torch.load_(model, {"op": "normal", "tensors": tensors})
    assert torch.equal(model.weight, before)


def test_a_module_on_the_meta_device_is_refused():
    with pytest.raises(ValueError, match="to_empty"):
        seedbed.torch.load_(nn.Linear(2, 3, device="meta"), {"op": "normal"})
