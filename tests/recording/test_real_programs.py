"""Programs from transformers and diffusers, recorded and then replayed by `seedbed get`."""

import json
import subprocess
from contextlib import nullcontext

import pytest
import seedbed
from harness import BINARY

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
diffusers = pytest.importorskip("diffusers")
load_file = pytest.importorskip("safetensors.torch").load_file

pytestmark = pytest.mark.filterwarnings("error::seedbed.SeedbedWarning")

ENCODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
ENCODER |= {"intermediate_size": 37}
TEXT = ENCODER | {"vocab_size": 99, "pad_token_id": 0}
DECODER = TEXT | {"num_key_value_heads": 2}
VISION = ENCODER | {"image_size": 32, "patch_size": 8}
SEQ2SEQ = {"vocab_size": 99, "d_model": 32, "encoder_layers": 2, "decoder_layers": 2}
SEQ2SEQ |= {"encoder_attention_heads": 4, "decoder_attention_heads": 4}
SEQ2SEQ |= {"encoder_ffn_dim": 37, "decoder_ffn_dim": 37}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1]}

TRANSFORMERS = {
    "GPT2LMHeadModel": TEXT,
    "GPTNeoXForCausalLM": TEXT,
    "LlamaForCausalLM": DECODER,
    "MistralForCausalLM": DECODER,
    "MixtralForCausalLM": DECODER | {"num_local_experts": 3},
    "Qwen3ForCausalLM": DECODER,
    "Gemma2ForCausalLM": DECODER,
    "Phi3ForCausalLM": DECODER,
    "OPTForCausalLM": TEXT | {"ffn_dim": 37},
    "BloomForCausalLM": TEXT,
    "FalconForCausalLM": TEXT,
    "BertForMaskedLM": TEXT,
    "RobertaModel": TEXT,
    "AlbertModel": TEXT,
    "ElectraModel": TEXT,
    "ModernBertModel": TEXT,
    "T5ForConditionalGeneration": {"vocab_size": 99, "d_model": 32, "d_ff": 37, "num_layers": 2},
    "BartForConditionalGeneration": SEQ2SEQ,
    "CLIPModel": {"text_config": TEXT, "vision_config": VISION},
    "ViTModel": VISION,
    "Dinov2Model": VISION,
    "SwinModel": {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 2]},
    "ConvNextModel": STAGES | {"num_stages": 2},
    "ResNetForImageClassification": STAGES,
    "MobileNetV2Model": {"depth_multiplier": 0.25},
}

UNET = {"block_out_channels": [8, 16], "norm_num_groups": 4, "layers_per_block": 1}
UNET_2D = UNET | {
    "down_block_types": ["DownBlock2D", "AttnDownBlock2D"],
    "up_block_types": ["AttnUpBlock2D", "UpBlock2D"],
    "sample_size": 8,
}
DIT = {"num_layers": 1, "num_attention_heads": 2, "attention_head_dim": 8}
DIFFUSERS = {
    "UNet2DModel": UNET_2D,
    "UNet2DConditionModel": UNET
    | {
        "down_block_types": ["CrossAttnDownBlock2D", "DownBlock2D"],
        "up_block_types": ["UpBlock2D", "CrossAttnUpBlock2D"],
        "cross_attention_dim": 8,
    },
    "AutoencoderKL": {"block_out_channels": [8], "norm_num_groups": 4},
    "VQModel": {"block_out_channels": [8], "norm_num_groups": 4},
    "DiTTransformer2DModel": DIT,
    "FluxTransformer2DModel": DIT | {"num_single_layers": 1, "axes_dims_rope": [2, 2, 4]},
}


@pytest.fixture
def get(tmp_path):
    def replay(request):
        (tmp_path / "request.json").write_text(json.dumps(request))
        command = [BINARY, "get", "@request.json", "-o", "out.safetensors"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return dict(sorted(load_file(tmp_path / "out.safetensors").items()))

    return replay


def contents(tensors):
    return {
        name: (t.dtype, t.shape, t.contiguous().flatten().view(torch.uint8).numpy().tobytes())
        for name, t in tensors.items()
    }


def build(name):
    if name in DIFFUSERS:
        return getattr(diffusers, name)(**DIFFUSERS[name])
    model = getattr(transformers, name)
    return model(model.config_class(**TRANSFORMERS[name]))


@pytest.mark.parametrize("name", TRANSFORMERS | DIFFUSERS)
def test_an_architecture_replays_with_nothing_left_over(get, name):
    torch.manual_seed(0)
    unrecorded = build(name).state_dict()
    with seedbed.torch.record() as recording:
        torch.manual_seed(0)
        model = build(name)
    manifest = recording.manifest(model.state_dict())
    assert not manifest.leftover
    assert contents(get(manifest.request)) == contents(unrecorded)


def test_a_sampling_loop(get, monkeypatch):
    """The pipeline is then run as a port would be: on the replayed noise, with no generator."""
    pipeline = diffusers.DDPMPipeline(build("UNet2DModel"), diffusers.DDPMScheduler())
    settings = {"num_inference_steps": 6, "output_type": "np"}
    with seedbed.torch.record() as recording:
        images = pipeline(generator=torch.Generator().manual_seed(7), **settings).images
    noises = list(get(recording.draws()).values())
    assert len(noises) == 6
    monkeypatch.setattr(torch, "randn", lambda *_, **__: noises.pop(0))
    assert (pipeline(**settings).images == images).all()
    assert not noises


def test_a_training_step_with_dropout(get, monkeypatch):
    def step(model):
        tokens = torch.arange(1, 25).view(2, 12)
        model.zero_grad()
        model(tokens, labels=tokens).loss.backward()
        return contents({name: weight.grad for name, weight in model.named_parameters()})

    def replayed_dropout(x, p=0.5, training=True, inplace=False):
        return x * masks.pop(0).div(1 - p)

    model = build("BertForMaskedLM").train()
    model.set_attn_implementation("eager")
    with seedbed.torch.record() as recording:
        torch.manual_seed(1)
        gradients = step(model)
    masks = list(get(recording.draws()).values())
    assert len(masks) == 7
    monkeypatch.setattr(torch.nn.functional, "dropout", replayed_dropout)
    assert step(model) == gradients
    assert not masks


def test_a_model_that_masks_with_numpy_says_so():
    config = transformers.Wav2Vec2Config(**ENCODER, conv_dim=[8] * 7)
    model = transformers.Wav2Vec2Model(config).train()
    with seedbed.torch.record() as recording:
        transformers.set_seed(0)
        model(torch.ones(1, 16000))
    assert list(recording.reasons) == ["numpy.random"]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_shuffled_data_loader(get, workers):
    loader = torch.utils.data.DataLoader(range(50), 8, shuffle=True, num_workers=workers)
    with seedbed.torch.record() as recording:
        torch.manual_seed(2)
        epochs = [torch.cat(list(loader)).tolist() for _ in range(2)]
    with pytest.warns(match="other processes") if workers else nullcontext():
        draws = [draw.tolist() for draw in get(recording.draws()).values()]
    # Each epoch draws the workers' seed, the sampler's seed, the order, and an order it never uses.
    assert len(draws) == 8
    assert draws[2::4] == epochs


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_generate_with_sampling(get, dtype):
    model = build("LlamaForCausalLM").to(getattr(torch, dtype)).eval()
    prompts = torch.tensor([[5, 6], [7, 8]])
    with seedbed.torch.record() as recording:
        torch.manual_seed(3)
        tokens = model.generate(prompts, do_sample=True, max_new_tokens=12, min_new_tokens=12)
    assert torch.equal(torch.cat([prompts, *get(recording.draws()).values()], dim=1), tokens)


def test_a_timm_vit_within_some_ulp():
    timm = pytest.importorskip("timm")
    with seedbed.torch.record() as recording:
        torch.manual_seed(0)
        model = timm.create_model("vit_tiny_patch16_224", depth=2)
    state = model.state_dict()
    with pytest.warns(UserWarning, match="ulp=4"):
        assert "pos_embed" in recording.manifest(state).leftover
    manifest = recording.manifest(state, ulp=4)
    assert manifest.leftover == {}
    for name, array in seedbed.bundle(manifest.request).items():
        torch.testing.assert_close(torch.tensor(array), state[name], rtol=2**-21, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_arithmetic_on_a_draw(dtype):
    with seedbed.torch.record() as recording:
        torch.manual_seed(0)
        tensors = {
            "mul": torch.randn(40, 50, dtype=dtype) * 0.1,
            "div": torch.randn(40, 50, dtype=dtype) / 48**0.5,
            "untidy": torch.randn(40, 50, dtype=dtype) * (0.02 / 24**0.5),
            "both": torch.rand(40, 50, dtype=dtype) * 2 - 1,
            "shifted": torch.randn(40, 50, dtype=dtype) * 0.1 + 1,
            "centred": (torch.rand(40, 50, dtype=dtype) - 0.5) * 0.3,
            "cast": (torch.randn(40, 50) * 0.02).to(dtype),
        }
    manifest = recording.manifest(tensors)
    assert manifest.leftover == {}
    assert manifest.request["version"] == torch.__version__
    assert manifest.request["tensors"]["mul"]["then"] == [{"mul": 0.1}]
