"""`make gpu-test`: compares and times the kernels on a card, and runs the torch-cuda oracle."""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import seedbed.torch
import torch
import triton_values
from device_cases import header_faults
from oracles import load, to_json
from seedbed import SeedbedError
from seedbed._default import default_source
from seedbed._request import Request

COUNT = 2**26
ORACLE_REQUESTS = 1000


def best_seconds(work: Callable[[], Any], device: str, repeats: int = 10) -> float:
    """Calls follow each other without waiting, as they do in a program."""
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    times = []
    for _ in range(4):
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        wait()
        times.append((time.perf_counter() - start) / repeats)
    return min(times)


def print_speeds(program: str, device: str) -> None:
    def normal(place: str, dtype: Any) -> Any:
        return seedbed.torch.tensor("normal", COUNT, seed=1, dtype=dtype, device=place)

    def print_rows(dtype: Any) -> None:
        theirs = best_seconds(lambda: torch.randn(COUNT, dtype=dtype, device=device), device)
        copied = best_seconds(lambda: normal("cpu", dtype).to(device), device, 1)
        ours = {"Triton": best_seconds(lambda: normal(device, dtype), device)}
        if dtype == torch.float32:
            ours["seedbed_stream.h"] = float(subprocess.check_output([program, str(COUNT)]))
        for name, seconds in ours.items():
            print(
                f"normal, {dtype}, {name}: {COUNT / seconds / 1e6:,.0f} M a second; "
                f"{theirs / seconds:.2f}x torch.randn (target 0.8x); "
                f"{copied / seconds:.0f}x the CPU and a copy (target 20x)"
            )

    print_rows(torch.float32)
    print_rows(torch.bfloat16)


def oracle_mismatches(oracle: Any, engine: str, count: int) -> int:
    """As tests/oracle/compare.py, but in process, since a server needs more packages."""
    rng, mismatches = random.Random(), 0
    for _ in range(count):
        request = oracle.random_request(engine, rng)
        expected, call = oracle.run(request)
        try:
            got = default_source()._file(Request("/v1/tensor", to_json(request).encode()))
            fault = None if got == expected else "other bytes"
        except SeedbedError as refusal:
            fault = str(refusal)
        if fault:
            mismatches += 1
            print(f"MISMATCH {to_json(request)}\n  {call}\n  {fault}")
    print(f"{engine}: {count} requests, {mismatches} mismatches")
    return mismatches


def main(program: str) -> bool:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    faults = header_faults(default_source(), [program], 2**18)
    print("seedbed_stream.h:", f"differs on {faults}" if faults else "ok")
    triton_values.main()
    print_speeds(program, "cuda")
    # This comes last, since the oracle makes the card torch's default device.
    return not oracle_mismatches(load("torch_cuda"), "torch-cuda", ORACLE_REQUESTS) and not faults


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
