"""usage: in_llama_cpp.py SEEDBED LLAMA_CPP_BIN

Runs random models in llama.cpp. Their logits must be finite, and must follow the prompt.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SEEDBED, PROGRAMS = map(Path, sys.argv[1:])
# They end alike, so that only attention can tell them apart.
PROMPTS = ("The sea is ", "Two and two is ")
LEAST_MOVEMENT = 0.1
SMOLLM2_135M = {"width": 576, "hidden": 1536, "layers": 30, "heads": 9, "vocabulary": 49152}
SMALL = {"width": 768, "hidden": 512, "layers": 2, "heads": 6, "vocabulary": 512}
BLOCK_TYPES = (
    "q8_0 q4_0 q4_1 q5_0 q5_1 q2_k q3_k q4_k q5_k q6_k iq1_s iq1_m iq2_xxs iq2_xs iq2_s iq3_xxs "
    "iq3_s iq4_nl iq4_xs tq1_0 tq2_0 mxfp4 nvfp4"
)


def run(*words: object, stdin: bytes = b"") -> bytes:
    done = subprocess.run(list(map(str, words)), input=stdin, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{words[0]} failed:\n{done.stderr[-3000:].decode(errors='replace')}")
    return done.stdout


def llama(size: dict[str, int], dtype: str, experts: int = 0) -> bytes:
    width, hidden, heads = size["width"], size["hidden"], size["heads"]

    def matrix(*shape: int, dtype: str = dtype) -> dict[str, Any]:
        op = "normal" if dtype.startswith("float") else "codes"
        return {"shape": shape, "dtype": dtype, "op": op, "attrs": {"std": shape[-1] ** -0.5}}

    norm = {"shape": [width], "op": "ones"}
    stack, suffix = ([experts], "_exps") if experts else ([], "")
    layer = {
        "attn_norm": norm,
        "attn_q": matrix(width, width),
        "attn_k": matrix(width // 3, width),
        "attn_v": matrix(width // 3, width),
        "attn_output": matrix(width, width),
        "ffn_norm": norm,
        f"ffn_gate{suffix}": matrix(*stack, hidden, width),
        f"ffn_up{suffix}": matrix(*stack, hidden, width),
        f"ffn_down{suffix}": matrix(*stack, width, hidden),
    } | ({"ffn_gate_inp": matrix(experts, width, dtype="float32")} if experts else {})
    counts = {
        "context_length": 8192,
        "embedding_length": width,
        "feed_forward_length": hidden,
        "block_count": size["layers"],
        "attention.head_count": heads,
        "attention.head_count_kv": heads // 3,
    } | ({"expert_count": experts, "expert_used_count": 2} if experts else {})
    metadata = {f"llama.{key}": {"u32": count} for key, count in counts.items()} | {
        "general.architecture": "llama",
        "llama.attention.layer_norm_rms_epsilon": {"f32": 1e-5},
        "llama.rope.freq_base": {"f32": 100000},
        "tokenizer.ggml.tokens": {"vocabulary": size["vocabulary"]},
    }
    tensors = {"token_embd": matrix(size["vocabulary"], width), "output_norm": norm} | {
        f"blk.{i}.{name}": entry for i in range(size["layers"]) for name, entry in layer.items()
    }
    if dtype == "nvfp4":  # llama.cpp cannot tie that to the embeddings
        tensors["output"] = tensors["token_embd"]
    weights = {f"{name}.weight": entry for name, entry in tensors.items()}
    return json.dumps({"format": "gguf", "metadata": metadata, "tensors": weights}).encode()


def requests(folder: Path) -> Iterator[tuple[str, bytes]]:
    """llama.cpp's own quantiser chooses each tensor's type, and its file is imitated."""
    plain, quantised = folder / "f16.gguf", folder / "quantised.gguf"
    run(SEEDBED, "get", "@-", "-o", plain, stdin=llama(SMOLLM2_135M, "float16"))
    yield "SmolLM2-135M, F16", run(SEEDBED, "imitate", plain)
    for kind in ("Q8_0", "Q4_0", "Q4_K_M"):
        run(PROGRAMS / "llama-quantize", plain, quantised, kind)
        yield f"SmolLM2-135M, {kind}", run(SEEDBED, "imitate", quantised)
    yield "8 experts, MXFP4", llama(SMALL, "mxfp4", experts=8)
    for block in BLOCK_TYPES.split():
        yield f"2 layers, {block}", llama(SMALL, block)


def logits(model: Path, prompt: str) -> NDArray[np.float32]:
    with tempfile.TemporaryDirectory() as folder:
        options = ("-c", 64, "-t", 1, "--check-tensors", "--tensor-filter", "none", "--save-logits")
        program = PROGRAMS / "llama-debug"
        run(program, "-m", model, "-p", prompt, *options, "--logits-output-dir", folder)
        return np.fromfile(Path(folder) / f"llamacpp-{model.stem}.bin", np.float32)


def main() -> int:
    failures = 0
    print("| Model | Request, KB | Std of logits | Movement |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "random.gguf"
        for name, request in requests(Path(folder)):
            run(SEEDBED, "get", "@-", "-o", model, stdin=request)
            run(SEEDBED, "check", model, "@-", stdin=request)
            run(PROGRAMS / "llama-bench", "-m", model, "-p", 4, "-n", 1, "-r", 1, "-t", 1)
            first, second = (logits(model, prompt) for prompt in PROMPTS)
            movement = np.sqrt(np.mean((first - second) ** 2)) / first.std()
            passes = np.isfinite([first, second]).all() and movement >= LEAST_MOVEMENT
            failures += not passes
            figures = f"{len(request) / 1000:.0f} | {first.std():.2f} | {movement:.0%}"
            print(f"| {name} | {figures} |{'' if passes else ' FAILS'}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main())
