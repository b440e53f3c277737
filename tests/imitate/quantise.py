"""Turn a real language model into a real quantised checkpoint, which compressed-tensors writes."""

from pathlib import Path

import transformers
from compressed_tensors import ModelCompressor
from compressed_tensors.quantization import (
    QuantizationConfig,
    QuantizationStatus,
    apply_quantization_config,
)
from compressed_tensors.quantization.utils import calculate_qparams

SCHEMES = {
    "int8": ("int-quantized", {"num_bits": 8, "strategy": "channel"}),
    "packed8": ("pack-quantized", {"num_bits": 8, "strategy": "channel"}),
    "int4": ("pack-quantized", {"num_bits": 4, "strategy": "group", "group_size": 64}),
}


def quantise(source: Path, scheme: str, target: Path) -> Path:
    layout, weights = SCHEMES[scheme]
    model = transformers.AutoModelForCausalLM.from_pretrained(source)
    groups = {"all": {"targets": ["Linear"], "weights": weights}}
    apply_quantization_config(model, QuantizationConfig(config_groups=groups, ignore=["lm_head"]))
    for module in model.modules():
        if hasattr(module, "weight_scale"):
            grouped = module.weight.reshape(*module.weight_scale.shape, -1)
            limits = grouped.amin(-1), grouped.amax(-1)
            scale, _ = calculate_qparams(*limits, module.quantization_scheme.weights)
            module.weight_scale.copy_(scale)
            module.quantization_status = QuantizationStatus.FROZEN
    compressor = ModelCompressor.from_pretrained_model(model, quantization_format=layout)
    compressor.compress_model(model)
    model.save_pretrained(target)
    compressor.update_config(str(target))
    return target
