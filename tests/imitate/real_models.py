"""Imitate real checkpoints from the Hugging Face hub, and run each beside its original."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import timm
import torch
import transformers
from huggingface_hub import snapshot_download
from quantise import quantise
from safetensors.torch import load_file

MOST_STD_RATIO = 30
# The least that another input must move the output, as a share of the output's std.
LEAST_RESPONSE = 0.01

Inputs = dict[str, Any]


def words(other: bool) -> Inputs:
    """The two texts end alike, so the last position differs only through its context."""
    start = [2054, 2003, 1996, 3007, 1997] if other else [1996, 4937, 2938, 2006, 1037]
    return {"input_ids": torch.tensor([[*start, 2605, 1012]])}


def words_to_decode(other: bool) -> Inputs:
    return {**words(other), "decoder_input_ids": torch.tensor([[0, 37, 1712]])}


def picture(other: bool) -> Inputs:
    coarse = torch.randn(1, 3, 4, 4, generator=torch.Generator().manual_seed(int(other)))
    return {"pixel_values": torch.nn.functional.interpolate(coarse, 224, mode="bilinear")}


def tone(other: bool) -> Inputs:
    return {"input_values": torch.sin(torch.arange(8000) * (0.3 if other else 0.05))[None]}


def spectrogram(other: bool) -> Inputs:
    bands = torch.sin(torch.arange(80) * (0.3 if other else 0.05))
    features = bands[None, :, None] * torch.linspace(0, 1, 3000)
    return {"input_features": features, "decoder_input_ids": torch.tensor([[50258, 50259]])}


@dataclass
class Case:
    name: str
    loader: str  # a class of transformers, or "timm"
    inputs: Callable[[bool], Inputs]
    scheme: str = ""  # quantises the real model first
    config: dict[str, Any] = field(default_factory=dict)


SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CASES = [
    Case(SMOL, "AutoModelForCausalLM", words),
    Case(SMOL, "AutoModelForCausalLM", words, scheme="int8"),
    Case(SMOL, "AutoModelForCausalLM", words, scheme="packed8"),
    Case(SMOL, "AutoModelForCausalLM", words, scheme="int4"),
    Case("distilbert/distilgpt2", "AutoModelForCausalLM", words),
    Case("google-t5/t5-small", "AutoModelForSeq2SeqLM", words_to_decode),
    Case("google/flan-t5-small", "AutoModelForSeq2SeqLM", words_to_decode),
    Case("google-bert/bert-base-uncased", "AutoModelForMaskedLM", words),
    Case("sentence-transformers/all-MiniLM-L6-v2", "AutoModel", words),
    Case("microsoft/resnet-50", "AutoModelForImageClassification", picture),
    Case("timm/resnet18.a1_in1k", "timm", picture),
    Case("google/vit-base-patch16-224", "AutoModelForImageClassification", picture),
    Case("facebook/dinov2-small", "AutoModel", picture),
    Case("facebook/detr-resnet-50", "AutoModelForObjectDetection", picture),
    Case("openai/whisper-tiny", "AutoModelForSpeechSeq2Seq", spectrogram),
    # With masking on, transformers wants a vector that the real checkpoint lacks too.
    Case("facebook/wav2vec2-base-960h", "AutoModelForCTC", tone, config={"mask_time_prob": 0.0}),
]


def outputs(case: Case, folder: Path) -> list[torch.Tensor]:
    """The last position's output for each of the two inputs. A missing key is an error."""
    if case.loader == "timm":
        model = timm.create_model(json.loads((folder / "config.json").read_text())["architecture"])
        model.load_state_dict(load_file(folder / "model.safetensors"), strict=True)
        return [model.eval()(case.inputs(other)["pixel_values"])[0] for other in (False, True)]
    model, loaded = getattr(transformers, case.loader).from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, **case.config
    )
    if loaded["missing_keys"]:
        raise KeyError(f"{folder} lacks {sorted(loaded['missing_keys'])}")
    results = [model(**case.inputs(other))[0] for other in (False, True)]
    return [result.reshape(-1, result.shape[-1])[-1] for result in results]


def check(case: Case, binary: Path, scratch: Path) -> bool:
    real = Path(snapshot_download(case.name, allow_patterns=["config.json", "model.safetensors"]))
    if case.scheme:
        real = quantise(real, case.scheme, scratch / "real")
    request = subprocess.run([binary, "imitate", real], check=True, stdout=subprocess.PIPE).stdout
    shutil.copy(real / "config.json", scratch)
    command = [str(binary), "get", "@-", "-o", str(scratch / "model.safetensors")]
    warnings = subprocess.run(command, input=request, check=True, stderr=subprocess.PIPE).stderr

    first, second = outputs(case, scratch)
    real_std = outputs(case, real)[0].std()
    ratio, response = first.std() / real_std, (first - second).std() / first.std()
    passed = bool(
        torch.isfinite(torch.cat([first, second])).all()
        and 1 / MOST_STD_RATIO < ratio < MOST_STD_RATIO
        and response > LEAST_RESPONSE
        and not warnings
    )
    print(
        f"{case.name + ' ' + case.scheme:44}{len(request) / 1000:6.0f}{real_std:10.2f}"
        f"{first.std():10.2f}{response:10.3f}  {'ok' if passed else 'FAILED'} {warnings.decode()}",
        flush=True,
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the models whose names hold one of these")
    parser.add_argument("--binary", type=Path, required=True)
    args = parser.parse_args()
    cases = [c for c in CASES if any(word in c.name + c.scheme for word in args.words or [""])]
    if not cases:
        parser.error("no model's name holds any of those words")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"{'model':44}{'KB':>6}{'real std':>10}{'std':>10}{'response':>10}")
    failures = 0
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
            failures += not check(case, args.binary, Path(scratch))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
