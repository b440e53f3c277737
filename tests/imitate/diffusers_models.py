"""Imitations under `from_pretrained` of diffusers and PEFT: `make imitate-diffusers`."""

import shutil
import subprocess

import diffusers
import peft
import pytest
import torch
import transformers
from harness import BINARY


def imitate(real, fake, named=""):
    """Copies all but the weights, and imitates those."""
    shutil.copytree(real, fake, ignore=shutil.ignore_patterns("*.safetensors*"))
    for folder in {file.parent for file in real.rglob("*.safetensors")}:
        request = subprocess.check_output([BINARY, "imitate", folder / named])
        target = f"{fake / folder.relative_to(real)}/"
        subprocess.run([BINARY, "get", "@-", "-o", target], input=request, check=True)


def names(folder):
    return sorted(file.relative_to(folder) for file in folder.rglob("*"))


def unet():
    return diffusers.UNet2DModel(
        sample_size=8,
        block_out_channels=(16, 32),
        norm_num_groups=8,
        down_block_types=("DownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "UpBlock2D"),
    )


@pytest.mark.parametrize("variant", [None, "fp16"])
@pytest.mark.parametrize("shard_size", ["1GB", "300KB"])
def test_a_model(tmp_path, variant, shard_size):
    real, fake, model = tmp_path / "real", tmp_path / "fake", unet()
    model.save_pretrained(real, variant=variant, max_shard_size=shard_size)
    imitate(real, fake)
    assert names(fake) == names(real)
    loaded, told = type(model).from_pretrained(fake, variant=variant, output_loading_info=True)
    assert not any(told.values())
    assert not torch.equal(loaded.conv_in.weight, model.conv_in.weight)
    first, second = loaded(torch.randn(2, 3, 8, 8), 10).sample
    assert 0.1 < first.std() < 10
    assert (first - second).std() > first.std() / 10


@pytest.mark.parametrize("variant", [None, "fp16"])
def test_a_pipeline_that_holds_a_variant_beside_each_model(tmp_path, variant):
    real, fake = tmp_path / "real", tmp_path / "fake"
    autoencoder = diffusers.VQModel(block_out_channels=(32,))
    pipeline = diffusers.LDMPipeline(autoencoder, unet(), diffusers.DDIMScheduler())
    pipeline.save_pretrained(real)
    pipeline.to(torch.float16).save_pretrained(real, variant="fp16")
    imitate(real, fake, "diffusion_pytorch_model.fp16.safetensors" if variant else "")
    loaded = diffusers.DiffusionPipeline.from_pretrained(fake, variant=variant)
    images = loaded(batch_size=2, num_inference_steps=2, output_type="np").images
    assert images.shape == (2, 8, 8, 3)
    assert images.std() > 0.01


def test_an_adapter(tmp_path):
    real, fake = tmp_path / "real", tmp_path / "fake"
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
    config = transformers.LlamaConfig(vocab_size=99, num_hidden_layers=2, **sizes)
    base = transformers.LlamaForCausalLM(config)
    tokens = torch.arange(8)[None]
    before = base(tokens).logits
    adapted = peft.get_peft_model(base, peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"]))
    adapted.save_pretrained(real)
    imitate(real, fake)
    assert names(fake) == names(real)
    # A new adapter changes nothing, so any change comes from the imitated weights.
    after = peft.PeftModel.from_pretrained(adapted.unload(), fake)(tokens).logits
    assert after.isfinite().all()
    assert (after - before).std() > before.std() / 10
