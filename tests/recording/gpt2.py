"""What recording GPT-2 124M costs beside a plain build, and whether `seedbed get` rebuilds it.

Each build runs in a process of its own, so that the peaks of memory can be compared.
"""

import json
import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import seedbed.torch
import torch
from safetensors import safe_open
from transformers import GPT2Config, GPT2LMHeadModel

ROUNDS = 3


def build() -> Any:
    torch.manual_seed(0)
    return GPT2LMHeadModel(GPT2Config())


def measure(request_path: Path | None) -> tuple[float, float]:
    """Seconds, and the process's peak in MiB. With a path, it records and writes the manifest."""
    start = time.perf_counter()
    if request_path:
        with seedbed.torch.record() as recording:
            model = build()
        request_path.write_text(json.dumps(recording.manifest(model.state_dict()).request))
    else:
        model = build()
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        request, checkpoint = Path(folder, "gpt2.json"), Path(folder, "model.safetensors")
        forking = multiprocessing.get_context("fork")
        runs = []
        for path in [None, request] * ROUNDS:
            with ProcessPoolExecutor(1, forking) as process:
                runs.append(process.submit(measure, path).result())
        plain, recorded = ([*map(statistics.median, zip(*runs[i::2], strict=True))] for i in (0, 1))
        print(f"plain: {plain[0]:.2f} s, peak {plain[1]:.0f} MiB")
        print(f"recorded, with its manifest: {recorded[0]:.2f} s, peak {recorded[1]:.0f} MiB")
        print(f"ratio: {recorded[0] / plain[0]:.2f}; request: {request.stat().st_size:,} bytes")

        start = time.perf_counter()
        subprocess.run([sys.argv[1], "get", f"@{request}", "-o", checkpoint], check=True)
        print(f"seedbed get: {time.perf_counter() - start:.2f} s")
        tensors = build().state_dict()
        with safe_open(checkpoint, "pt") as file:
            same = sum(
                torch.equal(file.get_tensor(name).view(torch.int32), tensor.view(torch.int32))
                for name, tensor in tensors.items()
            )
        print(f"{same} of {len(tensors)} tensors are the same, bit for bit")
    return 0 if same == len(tensors) else 1


if __name__ == "__main__":
    sys.exit(main())
