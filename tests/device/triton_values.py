"""The Triton kernels give the CPU's bytes: on a card, or with TRITON_INTERPRET=1 on the CPU."""

import os
import random
import warnings
from typing import Any
from unittest import mock

import numpy as np
import seedbed.torch
import torch
from device_cases import FLOATS, draws, raw
from seedbed import SeedbedError, SeedbedWarning
from seedbed._default import default_source
from seedbed.torch import _card, _fill
from seedbed.torch._card import launch, trial

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]

# A fault then shows as other bytes, and the interpreter has far less to do.
without_trials = mock.patch.object(_card, "is_trusted", lambda *_: True)


def bytes_of(tensor: Any) -> bytes:
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype)
    flat.view(tensor.shape).copy_(tensor)
    return bytes(flat.view(torch.uint8).numpy())


def check(request: dict[str, Any], on_card: bool = True, into: Any = None) -> None:
    expected = raw(default_source(), request)
    with mock.patch.object(_fill, "copy_in_pieces", wraps=vars(_fill)["copy_in_pieces"]) as copying:
        if into is None:  # With a memory_format, the CPU takes a card's way as well.
            into = seedbed.torch.tensor(
                **request, device=DEVICE, memory_format=torch.contiguous_format
            )
        else:
            seedbed.torch.fill_(into, **request)
    assert copying.called != on_card, f"made in the wrong place: {request}"
    assert bytes_of(into) == expected, f"other bytes: {request}"


@without_trials
def every_op() -> None:
    count = 5003 if DEVICE == "cpu" else 3_000_003
    place = {
        "seed": 2**64 - 3,
        "name": "w",
        "shape": 2**50,
        "slice": f"{2**34 - 64}:{2**34 + count}",
    }
    for draw in draws(default_source(), place):
        try:
            check(draw | place)
        except SeedbedError as refusal:
            assert "holds no value" in refusal.detail


@without_trials
def every_dtype() -> None:
    for dtype in [*INTEGERS, *FLOATS, "bool"]:
        for part in ("...", "1:,3:"):
            place = {"seed": 1, "shape": (3, 37), "dtype": dtype, "slice": part}
            is_signed = not dtype.startswith(("u", "bool"))
            check({"op": "bernoulli", "p": 0.4, **place})
            check(
                {
                    "op": "randint",
                    "low": -99 * is_signed,
                    "high": 2 if dtype == "bool" else 99,
                    **place,
                }
            )
            if dtype != "bool":
                check({"op": "bits", **place})
    check({"op": "randint", "high": 2**64, "dtype": "uint64", "seed": 1, "shape": 9})
    check({"op": "standard_normal", "seed": 1, "shape": ()})
    check({"op": "random_normal", "seed": 1, "shape": 9, "scale": 0})


@without_trials
def slices_and_strides() -> None:
    """Nothing around the view may change."""
    rng = random.Random(1)
    ops = [("normal", "float32"), ("bits", "uint8"), ("uniform", "bfloat16"), ("bits", "int64")]
    for _ in range(60):
        op, dtype = rng.choice(ops)
        lengths = [rng.choice([1, 2, 3, 8]) for _ in range(rng.randint(0, 4))] + [
            rng.randint(1, 40)
        ]
        starts = [rng.choice([0, 0, 1, 4, 2**7]) for _ in lengths]
        shape = [a + n + rng.choice([0, 0, 3]) for a, n in zip(starts, lengths, strict=True)]
        part = [
            a if n == 1 and rng.random() < 0.5 else slice(a, a + n)
            for a, n in zip(starts, lengths, strict=True)
        ]
        kept = [n for n, index in zip(lengths, part, strict=True) if isinstance(index, slice)]
        order = rng.sample(range(len(kept)), len(kept)) if rng.random() < 0.3 else range(len(kept))
        lead, step = rng.choice([(0, 1), (0, 1), (1, 1), (1, 2)])
        whole = torch.ones(
            [lead + step * kept[axis] for axis in order], dtype=getattr(torch, dtype), device=DEVICE
        )
        view = whole[(slice(lead, None, step),) * len(kept)].permute(np.argsort(order).tolist())
        check(
            {"op": op, "dtype": dtype, "seed": 5, "shape": shape, "slice": tuple(part)}, into=view
        )
        assert view.fill_(1) is view and bool((whole == 1).all())


@without_trials
def several_launches() -> None:
    with mock.patch.multiple(launch, SLOTS=512, MOST_SLOTS=1024):
        for part in ("...", ":,1:"):
            check({"op": "normal", "seed": 1, "shape": (11, 999), "slice": part})


@without_trials
def past_four_billion_elements() -> None:
    """The interpreter runs only the last launch, and the rest of the memory is never touched."""
    count = 2**32 + 5001
    request: dict[str, Any] = {"op": "bernoulli", "p": 0.5, "dtype": "uint8", "seed": 1}
    whole = torch.empty(count + 1, dtype=torch.uint8, device=DEVICE)
    places = launch.Job.places

    def last_place(job: launch.Job) -> list[dict[str, int]]:
        found = list(places(job))
        return (
            [found[-1] | {"begin": found[-1]["end"] // launch.SLOTS * launch.SLOTS - launch.SLOTS}]
            if job.tensor.numel() == count
            else found
        )

    for view in (whole[:-1], whole[1:]):
        with mock.patch.object(launch.Job, "places", last_place if DEVICE == "cpu" else places):
            seedbed.torch.fill_(view, **request)
        end = request | {"shape": count, "slice": "-7000:"}
        assert bytes_of(view[-7000:]) == raw(default_source(), end)


def other_requests_are_copied() -> None:
    for fields in (
        {"op": "exponential"},
        {"engine": "torch"},
        {"dtype": "float64"},
        {"dtype": "complex64"},
        {"cast": "float16"},
        {"transpose": [1, 0]},
        {"symmetric": True},
        {"then": [{"mul": 3}]},
        {"patches": [{"where": {"p": 0.5}, "value": 0}]},
        {"op": "uniform", "low": -3e38, "high": 3e38},
        {"op": "bernoulli", "x": np.full((5, 5), 0.5)},
    ):
        check({"op": "normal", "seed": 1, "shape": (5, 5), **fields}, on_card=False)


def a_faulty_kernel_is_not_used() -> None:
    run = launch.Job.run

    def one_bit_off(job: launch.Job) -> None:
        run(job)
        job.tensor.view(torch.int32).view(-1)[-1] ^= 1

    request = {"op": "normal", "seed": 1, "shape": 99}
    for faulty, words in (
        (one_bit_off, "differs"),
        (mock.Mock(side_effect=ImportError), "cannot run"),
    ):
        with (
            mock.patch.dict(_card.trusted, clear=True),
            warnings.catch_warnings(record=True) as said,
        ):
            warnings.simplefilter("always", SeedbedWarning)
            with mock.patch.object(launch.Job, "run", faulty):
                check(request, on_card=False)
                check(request, on_card=False)
            check(request | {"op": "uniform"})
        assert [words in str(warning.message) for warning in said] == [True]


def every_trial_passes() -> None:
    for kernel in trial.TRIALS:
        for dtype in ["int64", "uint64"] if kernel == "wide_randint" else FLOATS:
            variant = launch.Variant(kernel, getattr(torch, dtype), flat=dtype == "float32")
            assert _card.is_trusted(variant, torch.empty(0, device=DEVICE).device)


@without_trials
def autograd_sees_the_change() -> None:
    weight = torch.ones(8, device=DEVICE, requires_grad=True)
    loss = (weight * weight).sum()
    seedbed.torch.fill_(weight, "normal", seed=1)
    try:
        loss.backward()
    except RuntimeError as error:
        assert "inplace" in str(error)
    else:
        raise AssertionError("backward used the new values")


def main() -> None:
    if DEVICE == "cpu":  # The interpreter's time goes by the number of programs.
        launch.SLOTS = 8192
    with mock.patch.object(_card, "DEVICE_TYPE", DEVICE), warnings.catch_warnings():
        warnings.simplefilter("error", SeedbedWarning)
        warnings.simplefilter("ignore", RuntimeWarning)  # the interpreter's NumPy, on overflow
        for test in (
            every_op,
            every_dtype,
            slices_and_strides,
            several_launches,
            past_four_billion_elements,
            other_requests_are_copied,
            a_faulty_kernel_is_not_used,
            every_trial_passes,
            autograd_sees_the_change,
        ):
            test()
            print(f"Triton on {DEVICE}: {test.__name__.replace('_', ' ')}: ok", flush=True)


if __name__ == "__main__":
    main()
