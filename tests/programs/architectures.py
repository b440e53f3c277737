"""Tiny models of real libraries. As a program, it prints the hashes of their initial weights."""

import hashlib
import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import diffusers
import seedbed.torch
import timm
import torch
import transformers

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = SMALL | {"vocab_size": 200, "intermediate_size": 64, "bos_token_id": 0, "eos_token_id": 1}


def transformer(kind: str, **config: Any) -> Callable[[], Any]:
    return lambda: transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(kind, **config)
    )


def unet() -> Any:
    return diffusers.UNet2DModel(
        sample_size=8,
        block_out_channels=(32, 32),
        layers_per_block=1,
        down_block_types=("DownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "UpBlock2D"),
    )


MODELS: dict[str, Callable[[], Any]] = {
    "GPT-2": transformer("gpt2", **TEXT),
    "Llama": transformer("llama", **TEXT),
    "Mixtral": transformer("mixtral", **TEXT, num_key_value_heads=2),
    "BERT": transformer("bert", **TEXT),
    "T5": transformer("t5", vocab_size=200, d_model=32, d_ff=64, num_layers=2, num_heads=2),
    "ViT": transformer("vit", **SMALL, intermediate_size=64, image_size=32),
    "UNet": unet,
    "AutoencoderKL": lambda: diffusers.AutoencoderKL(block_out_channels=(32,)),
    "DiT": lambda: diffusers.DiTTransformer2DModel(2, 8, num_layers=1, sample_size=8),
    "timm ResNet": lambda: timm.create_model("test_resnet"),
    "timm EfficientNet": lambda: timm.create_model("test_efficientnet"),
    "timm ViT": lambda: timm.create_model("test_vit"),
    "timm ConvNeXt": lambda: timm.create_model("test_convnext"),
}


def hashes(block: AbstractContextManager[Any]) -> dict[str, str]:
    found = {}
    with block:
        for name, make in MODELS.items():
            torch.manual_seed(0)
            weights = (tensor.numpy().tobytes() for tensor in make().state_dict().values())
            found[name] = hashlib.sha256(b"".join(weights)).hexdigest()
    return found


if __name__ == "__main__":
    routed = {engine: hashes(seedbed.torch.use(engine)) for engine in ("philox", "torch")}
    kernels = torch.backends.cpu.get_cpu_capability()
    print(json.dumps(routed | {"plain": hashes(nullcontext()), "kernels": kernels}))
