"""One rank of test_sharded.py, on gloo over loopback: ranks.py RANK RANKS FOLDER."""

import gc
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import seedbed.torch
import torch
from torch import distributed, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import Partial, Replicate, Shard, empty
from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module

REQUEST = {
    "seed": 7,
    "op": "normal",
    "attrs": {"std": 0.02},
    "rules": [{"match": "*bias", "op": "uniform"}],
}
LARGE = (6144, 8192)


def small_model() -> Any:
    """Some ranks get fewer rows than others, or none."""
    return nn.Sequential(nn.Embedding(100, 7), nn.Linear(7, 10), nn.LayerNorm(10), nn.Linear(10, 1))


def initialise(model: Any, engine: str) -> None:
    with seedbed.torch.use(engine):
        torch.manual_seed(3)
        for layer in model:
            layer.reset_parameters()
        nn.init.trunc_normal_(model[1].weight)


def from_meta(make: Any, mesh: Any) -> Any:
    with torch.device("meta"):
        model = make()
    return fully_shard(model, mesh=mesh).to_empty(device="cpu")


def gathered(model: Any) -> dict[str, Any]:
    return {name: tensor.full_tensor().clone() for name, tensor in model.state_dict().items()}


def share_held(fill: Callable[[Any], object], mesh: Any) -> float:
    """How far the peak of memory rises while a large layer is filled, as a share of that layer."""

    def peak_bytes() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    gc.collect()  # or the last layer might be freed meanwhile, and hide this one
    Path("/proc/self/clear_refs").write_text("5")  # which forgets the peak so far
    before = peak_bytes()
    fill(from_meta(lambda: nn.Linear(LARGE[1], LARGE[0]), mesh))
    return (peak_bytes() - before) / (4 * LARGE[0] * LARGE[1])


def check_placements(ranks: int) -> None:
    whole = seedbed.torch.tensor("normal", (5, 7), name="w")
    for shape in {(ranks, 1), (1, ranks), (2, 2) if ranks == 4 else (ranks, 1)}:
        mesh = init_device_mesh("cpu", shape)
        for placements in ([Shard(1), Replicate()], [Shard(0), Shard(0)], [Shard(0), Shard(1)]):
            tensor = empty(5, 7, device_mesh=mesh, placements=placements)
            assert torch.equal(seedbed.torch.fill_(tensor, "normal", name="w").full_tensor(), whole)
    with seedbed.torch.use():
        torch.manual_seed(0)
        torch.empty_like(tensor, device="meta").normal_()  # which draws nothing
        parts = [
            torch.randn_like(tensor),
            nn.functional.dropout(tensor),
            torch.native_dropout(tensor, 0.5, True)[0],
        ]
        torch.manual_seed(0)
        wholes = [
            torch.randn_like(whole),
            nn.functional.dropout(whole),
            torch.native_dropout(whole, 0.5, True)[0],
        ]
    assert all(torch.equal(a.full_tensor(), b) for a, b in zip(parts, wholes, strict=True))
    with pytest.raises(ValueError, match="shape"):
        seedbed.torch.fill_(tensor, "normal", name="w", shape=(6, 7))
    with pytest.raises(ValueError, match="Partial"):
        seedbed.torch.fill_(
            empty(4, device_mesh=mesh, placements=[Partial()] * 2), "normal", seed=0
        )


def check_over_tensor_parallelism() -> None:
    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp"))
    model = from_meta(
        lambda: parallelize_module(nn.Linear(3, 12), mesh["tp"], ColwiseParallel()), mesh["dp"]
    )
    request = {"op": "normal", "tensors": model.state_dict()}
    loaded, expected = gathered(seedbed.torch.load_(model, request)), seedbed.torch.bundle(request)
    assert all(torch.equal(loaded[name], expected[name]) for name in expected)


def main(rank: int, ranks: int, folder: Path) -> None:
    distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=ranks)
    mesh = init_device_mesh("cpu", (ranks,))
    model = from_meta(small_model, mesh)
    results: dict[str, Any] = {"loaded": gathered(seedbed.torch.load_(model, REQUEST))}
    for engine in ("philox", "torch", "torch-cuda"):
        initialise(model, engine)
        results[engine] = gathered(model)
    check_placements(ranks)
    if ranks == 4:
        check_over_tensor_parallelism()

    results["shares held"] = [share_held(lambda large: seedbed.torch.load_(large, REQUEST), mesh)]
    for fields in ({}, {"engine": "torch"}, {"engine": "torch-cuda", "device": "A100"}):
        with seedbed.torch.use(**fields):
            results["shares held"].append(share_held(nn.Linear.reset_parameters, mesh))
    torch.save(results, folder / f"{rank}.pt")
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
