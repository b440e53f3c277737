"""The real PyTorch on the first NVIDIA card, for the torch-cuda engine."""

import math
import random
import sys

import cuda_requests
import torch
from oracles import Request
from torch_oracle import call_of

ENGINES = ("torch-cuda",)

if not (torch.version.cuda and torch.cuda.is_available()):
    sys.exit("PyTorch finds no NVIDIA card, so nothing was compared.")
torch.set_default_device("cuda")
CARD = torch.cuda.get_device_properties(0)
DEVICE = {
    "multiprocessors": CARD.multi_processor_count,
    "threads": CARD.max_threads_per_multi_processor,
}


def random_request(engine: str, rng: random.Random) -> Request:
    op = rng.choice(list(cuda_requests.DTYPES))
    request = cuda_requests.random_request(op, rng.choice(cuda_requests.DTYPES[op]), DEVICE, rng)
    if rng.random() < 0.02 and op in ("uniform", "normal", "exponential"):
        # PyTorch splits a tensor of 2 GiB. Only a slice is compared, across the first cut.
        count = 2**31 // getattr(torch, request["dtype"]).itemsize + rng.randint(1, 9999)
        request |= {"shape": [count], "slice": f"{count // 2 - 500}:{count // 2 + 500}"}
    return request


def run(request: Request) -> tuple[bytes, str]:
    steps = [f"torch.manual_seed({request['seed']})"]
    if "offset" in request:
        steps.append(f"torch.cuda.default_generators[0].set_offset({request['offset']})")
    for draw in request.get("after", []):
        steps.append(f"[{call_of(draw)} for _ in range({draw.get('repeat', 1)})]")
    steps.append(call_of(request) + (f"[{request['slice']}]" if "slice" in request else ""))
    results = [eval(step, {"torch": torch, "inf": math.inf}) for step in steps]
    flat = results[-1].flatten().cpu()
    return flat.view(torch.uint8).numpy().tobytes() if flat.numel() else b"", "; ".join(steps)


def source(request: Request) -> str:
    return f"torch {torch.__version__}, CUDA {torch.version.cuda}, {CARD.name}"
