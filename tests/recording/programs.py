"""Small PyTorch programs, one for each thing that the recorder must see or work out.

Each returns its tensors by name. A name that begins with "left" is one that no request can give.
Where every name is a number, those are the program's draws, in order.
"""

import copy
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

Tensors = dict[str, Any]
PROGRAMS: dict[str, Callable[[], Tensors]] = {}


def program(function: Callable[[], Tensors]) -> Callable[[], Tensors]:
    PROGRAMS[function.__name__] = function
    return function


def numbered(*draws: Any) -> Tensors:
    return {f"{index:04}": draw for index, draw in enumerate(draws)}


@program
def layers() -> Tensors:
    """Draws that are overwritten, tied, copied, cast and patched, among constants."""
    torch.manual_seed(0)
    embedding, head = nn.Embedding(9, 4, padding_idx=2), nn.Linear(4, 9)
    head.weight = embedding.weight
    block = nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5))
    nn.init.trunc_normal_(block[0].weight, std=0.02)
    half = nn.Linear(6, 6).to(torch.bfloat16)
    return dict(nn.Sequential(embedding, head, block, copy.deepcopy(block), half).state_dict())


@program
def derived() -> Tensors:
    torch.manual_seed(2**63 + 5)
    return {
        "scaled": torch.randn(4, 8) * 0.02,
        "transposed": torch.rand(5, 7).T.contiguous(),
        "reshaped": torch.rand(36).view(6, 6),
        "channels_last": torch.empty(2, 3, 2, 2, memory_format=torch.channels_last).normal_(),
        "positions": torch.arange(6).expand(2, 6),
        "causal": torch.ones(1, 6, 6, dtype=torch.bool).tril(),
        "gates": torch.tensor([0.0] * 4 + [1.0] * 4 + [0.0] * 8),
        "negative_zero": torch.full((3,), -0.0),
        "empty": torch.randn(0, 3),
    }


@program
def leftovers() -> Tensors:
    torch.manual_seed(1)
    nudged = torch.rand(100)
    nudged.view(-1, 2)[31] = torch.nextafter(nudged[62:64], torch.tensor(1.0))
    return {
        "left_orthogonal": nn.init.orthogonal_(torch.empty(4, 4)),
        "left_cauchy": torch.empty(9).cauchy_(),
        "left_nudged": nudged.view(-1, 2),
        "left_table": torch.arange(20).sqrt(),
        "after_them": torch.rand(7),
    }


@program
def every_op() -> Tensors:
    torch.manual_seed(42)
    weights = torch.tensor([[0.1, 0.0, 0.6, 0.3], [5.0, 1.0, 1.0, 2.0]])
    return numbered(
        torch.randn(3),
        torch.rand(2, 3, dtype=torch.float16),
        torch.empty(5).log_normal_(),  # it begins with the normal that the first draw left
        nn.functional.dropout(torch.ones(20), 0.25).ne(0).float(),
        torch.bernoulli(weights / 5),
        torch.empty(4).exponential_(2),
        torch.multinomial(weights, 1),
        torch.multinomial(weights, 6, replacement=True),
        torch.randint(-3, 9, (4,), dtype=torch.float32),
        torch.empty((), dtype=torch.int64).random_(),
        torch.randperm(7),
        nn.init.trunc_normal_(torch.empty(30), a=-1, b=1),
        torch.empty(4, 10)[:, ::2].normal_(),
    )


@program
def generators() -> Tensors:
    """Reseeding, a second generator, a restored state, and another thread."""
    torch.manual_seed(3)
    other = torch.Generator().manual_seed(4)
    draws = [torch.rand(3), torch.randn(17, generator=other)]
    with torch.random.fork_rng(devices=[]):
        draws.append(torch.rand(2))
    draws.append(torch.rand(4))
    thread = threading.Thread(target=lambda: draws.append(torch.randn(2)))
    thread.start()
    thread.join()
    torch.manual_seed(5)
    return numbered(*draws, torch.rand(3), torch.empty(3, dtype=torch.int32).random_())


def under_way() -> Tensors:
    """It goes on from `before`, far into the stream and with a normal waiting."""
    return numbered(torch.randn(2), torch.rand(3), torch.randn(1))


def before() -> None:
    torch.manual_seed(6)
    torch.empty(200_000).geometric_(0.5)
    torch.randn(1)
    torch.rand(700)


program(under_way)
