"""transformers, diffusers and timm under seedbed.torch.use. `make use-test` runs it."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest
import seedbed

diffusers = pytest.importorskip("diffusers", reason="`make use-test` runs it")
import architectures  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

CARD = {"engine": "torch-cuda", "device": "RTX 4090"}


def test_initial_weights_do_not_depend_on_the_cpus_kernels():
    command = [sys.executable, architectures.__file__]
    best, default = (
        json.loads(subprocess.check_output(command, env=os.environ | more).splitlines()[-1])
        for more in ({}, {"ATEN_CPU_CAPABILITY": "default"})
    )
    assert best["kernels"] in ("AVX2", "AVX512"), "the comparison needs an x86-64 CPU with AVX2"
    assert len(best["philox"]) >= 10
    assert default["philox"] == best["philox"]
    assert default["torch"] == best["torch"] == best["plain"]
    moved = [name for name, digest in best["plain"].items() if default["plain"][name] != digest]
    print(f"without use, {len(moved)} of {len(best['plain'])} change")
    assert moved
    assert not set(best["philox"].values()) & set(best["plain"].values())


def pipeline():
    torch.manual_seed(0)
    return diffusers.DDPMPipeline(architectures.unet().eval(), diffusers.DDPMScheduler())


def test_a_sampling_loop_has_a_cards_noise():
    sample = pipeline()
    with seedbed.torch.use(**CARD):
        torch.manual_seed(42)
        image = sample(num_inference_steps=4, output_type="np").images
    with seedbed.torch.use(**CARD, keep_cpu="generators"):
        generator = torch.Generator("cuda").manual_seed(42)
        assert (sample(1, generator, 4, "np").images == image).all()
        kept = sample(1, torch.Generator().manual_seed(42), 4, "np").images
    assert (kept == sample(1, torch.Generator().manual_seed(42), 4, "np").images).all()

    card = seedbed.torch.Generator(seed=42, **CARD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "randn", lambda shape, **_: card.tensor("normal", shape))
        assert (sample(num_inference_steps=4, output_type="np").images == image).all()


def test_generate_has_a_cards_samples():
    torch.manual_seed(0)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**architectures.TEXT)).eval()

    def tokens(block):
        with block:
            torch.manual_seed(42)
            return model.generate(
                torch.tensor([[5, 6]]), do_sample=True, max_new_tokens=12
            ).tolist()

    on_card, plain = tokens(seedbed.torch.use(**CARD)), tokens(nullcontext())
    assert tokens(seedbed.torch.use("torch")) == plain != on_card
    assert tokens(seedbed.torch.use()) not in (plain, on_card)
    card = seedbed.torch.Generator(seed=42, **CARD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "multinomial", lambda x, num_samples: card.tensor("multinomial", x=x))
        assert tokens(nullcontext()) == on_card
