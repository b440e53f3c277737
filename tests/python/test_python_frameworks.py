"""The Python package beside the real torch and JAX. `make wheel-test` runs this with each."""

import numpy as np
import pytest
import seedbed
from outside import examples
from python_sources import DTYPES, in_process, same

pytestmark = pytest.mark.plain_build


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="`make wheel-test` runs it")


@pytest.fixture
def jax():
    return pytest.importorskip("jax", reason="`make wheel-test` runs it")


def test_torch_values_in_a_request(torch, source):
    expected = source.tensor("normal", (2, 3), dtype="bfloat16", seed=0, std=2)
    weight = torch.nn.Parameter(torch.empty(2, 3, dtype=torch.bfloat16, device="meta"))
    for keywords in (
        {"shape": weight.shape, "dtype": weight.dtype},
        {"shape": torch.tensor([2, 3]), "dtype": torch.bfloat16},
        {
            "shape": (torch.tensor(2), 3),
            "dtype": torch.bfloat16,
            "slice": slice(torch.tensor(0), 2),
        },
        {"like": weight},
    ):
        assert same(source.tensor("normal", seed=0, std=torch.tensor(2.0), **keywords), expected)
    x = torch.linspace(0, 1, 60, requires_grad=True).reshape(6, 10).T
    seeding = {"engine": "torch", "seed": 1, "device": torch.device("cpu")}
    torch.manual_seed(1)
    expected = torch.bernoulli(x.contiguous()).detach().numpy()
    assert same(source.tensor("bernoulli", x=x, **seeding), expected)


def test_every_dtype_of_torch(torch, source):
    for name in set(DTYPES) - {"bool", "int4", "uint4", "float4_e2m1fn"}:
        for shape in [(3, 2), (), (0, 2)]:
            got = seedbed.torch.tensor(
                "bits", shape, dtype=getattr(torch, name), seed=0, client=source
            )
            assert (got.dtype, got.shape) == (getattr(torch, name), shape)
            expected = source.tensor("bits", shape, dtype=name, seed=0).tobytes()
            assert bytes(got.untyped_storage()) == expected


def test_four_bit_torch_tensors(torch, source):
    keywords = {"values": [0.5, 1, 1.5, 2], "client": source}
    got = seedbed.torch.tensor("iota", (1, 4), dtype=torch.float4_e2m1fn_x2, **keywords)
    assert (got.dtype, got.view(torch.uint8).tolist()) == (torch.float4_e2m1fn_x2, [[0x21, 0x43]])
    assert seedbed.torch.tensor("iota", like=got, **keywords).shape == got.shape
    with pytest.raises(ValueError, match="even"):
        seedbed.torch.tensor("iota", 3, dtype="float4_e2m1fn", **keywords)
    got = seedbed.torch.tensor("iota", 3, start=-1, dtype="int4", client=source)
    assert (got.dtype, got.tolist()) == (torch.int8, [-1, 0, 1])
    request = {"op": "iota", "start": -1, "tensors": {"w": {"shape": 3, "dtype": "int4"}}}
    assert torch.equal(seedbed.torch.bundle(request, client=source)["w"], got)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn", "float4_e2m1fn"])
def test_torch_tensor_is_no_copy(torch, dtype):
    from seedbed.torch._memory import as_tensor

    raw = in_process()._bundle({"op": "bits", "tensors": {"w": {"shape": 8, "dtype": dtype}}})["w"]
    assert as_tensor(raw).data_ptr() == np.frombuffer(raw[-1], np.uint8).ctypes.data


def test_bundle_like_a_torch_model_loads_into_it(torch, source):
    model = torch.nn.BatchNorm1d(3, dtype=torch.bfloat16)
    rules = [{"when": {"dtype": [torch.int64]}, "op": "zeros"}]
    request = {"op": "normal", "rules": rules, "tensors": model.state_dict()}
    model.load_state_dict(seedbed.torch.bundle(request, client=source))
    expected = seedbed.torch.tensor("normal", like=model.weight, name="weight", client=source)
    assert torch.equal(model.weight, expected)


def test_torchs_own_keywords(torch, source):
    keywords = {"seed": 1, "dtype": torch.bfloat16, "client": source}
    plain = seedbed.torch.tensor("normal", (2, 3, 4, 5), **keywords)
    for device in ("cpu", torch.device("cpu"), None):
        got = seedbed.torch.tensor(
            "normal",
            (2, 3, 4, 5),
            device=device,
            requires_grad=True,
            layout=torch.strided,
            memory_format=torch.channels_last,
            **keywords,
        )
        assert torch.equal(got, plain) and got.requires_grad and got.is_leaf
        assert got.is_contiguous(memory_format=torch.channels_last)
    with torch.device("meta"):
        assert seedbed.torch.tensor("normal", 3, **keywords).is_meta
    with pytest.raises(seedbed.SeedbedError, match="std"):
        seedbed.torch.tensor("normal", 3, std=-1, device="meta", **keywords)
    with pytest.raises(ValueError, match="strided"):
        seedbed.torch.tensor("normal", 3, layout=torch.sparse_coo, **keywords)
    card = {"engine": "Torch_CUDA", "device": "RTX 4090", "seed": 1}
    got = seedbed.torch.tensor("normal", 9, client=source, **card)
    assert same(got.numpy(), source.tensor("normal", 9, **card))
    generator = seedbed.torch.Generator("torch", 1, client=source)
    assert generator.tensor("normal", 3, device="meta", requires_grad=True).requires_grad


@pytest.mark.parametrize("engine", ["philox", "torch"])
@pytest.mark.parametrize("piece", [8, 100, 1 << 20])
def test_fill_takes_any_strides(torch, source, monkeypatch, engine, piece):
    monkeypatch.setattr("seedbed.torch._pieces.PIECE_BYTES", piece)
    keywords = {"seed": 3, "engine": engine, "client": source}
    for view in (
        lambda whole: whole,
        lambda whole: whole.permute(2, 0, 1),
        lambda whole: whole[1:, ::2, 3:7],
        lambda whole: whole[2, 3, 4],
        lambda whole: whole[:, :0],
    ):
        whole, expected = torch.nn.Parameter(torch.zeros(4, 6, 9)), torch.zeros(4, 6, 9)
        part = view(whole)
        assert seedbed.torch.fill_(part, "normal", **keywords) is part
        view(expected).copy_(seedbed.torch.tensor("normal", part.shape, **keywords))
        assert torch.equal(whole, expected)


def test_fill_takes_every_dtype(torch, source, monkeypatch):
    monkeypatch.setattr("seedbed.torch._pieces.PIECE_BYTES", 16)
    for name in (set(DTYPES) - {"bool", "int4", "uint4", "float4_e2m1fn"}) | {"float4_e2m1fn_x2"}:
        got = torch.empty(5, 7, dtype=getattr(torch, name))
        seedbed.torch.fill_(got, "bits", seed=0, client=source)
        assert bytes(got.untyped_storage()) == bytes(
            seedbed.torch.tensor("bits", like=got, seed=0, client=source).untyped_storage()
        )
    got = seedbed.torch.fill_(
        torch.empty(7, 5, dtype=torch.int8).T, "bits", dtype="int4", seed=0, client=source
    )
    assert got.tolist() == source.tensor("bits", (5, 7), dtype="int4", seed=0).tolist()


def test_fill_takes_a_part_and_refuses_what_does_not_fit(torch, source):
    keywords = {"name": "w", "client": source}
    whole = seedbed.torch.tensor("normal", (8, 3), **keywords)
    got = seedbed.torch.fill_(torch.empty(2, 3), "normal", shape=(8, 3), slice="4:6", **keywords)
    assert torch.equal(got, whole[4:6])
    for tensor, fields, cause in [
        (torch.empty(2, 3), {"shape": (3, 2)}, "shape"),
        (torch.empty(2, 3), {"dtype": "float64"}, "cast"),
        (torch.empty(3).expand(2, 3), {}, "share"),
    ]:
        with pytest.raises(ValueError, match=cause):
            seedbed.torch.fill_(tensor, "normal", **fields, **keywords)


def test_the_manuals_torch_example(torch, monkeypatch, capsys):
    monkeypatch.setattr("seedbed._default.in_process", in_process)
    exec(*examples("python.md", "torch", "python"), {})
    assert capsys.readouterr().out == "torch.Size([4, 8])\n"


def test_generator_follows_torchs(torch, source):
    generator = seedbed.torch.Generator("torch", 42, client=source)
    torch.manual_seed(42)
    for count in (3, 100, 1, 17, 2):
        assert torch.equal(generator.tensor("normal", count), torch.randn(count))
        assert torch.equal(generator.tensor("permutation", count), torch.randperm(count))


def test_beside_torchs_threads_and_in_data_loader_workers(torch):
    library = in_process()
    library.configure("threads", 2)

    def draw(seeds):
        return seedbed.torch.tensor("normal", (600, 600), seed=seeds[0], client=library)

    expected = [draw([seed]) @ draw([seed]).T for seed in range(4)]
    loader = torch.utils.data.DataLoader(
        range(4), num_workers=2, collate_fn=draw, multiprocessing_context="fork", timeout=60
    )
    for got, product in zip(loader, expected, strict=True):
        assert torch.equal(got @ got.T, product)


def test_jax_values_in_a_request(jax, source):
    jnp = jax.numpy
    expected = source.tensor("normal", (2, 3), dtype="bfloat16", seed=0, std=2)
    for keywords in (
        {"shape": jnp.array([2, 3]), "dtype": jnp.bfloat16},
        {"like": jnp.zeros((2, 3), jnp.bfloat16)},
        {"like": jax.ShapeDtypeStruct((2, 3), jnp.bfloat16)},
    ):
        assert same(source.tensor("normal", seed=0, std=jnp.float32(2), **keywords), expected)
    assert jnp.asarray(expected).dtype == jnp.bfloat16
    x = jnp.linspace(0, 1, 60)
    assert same(
        source.tensor("bernoulli", x=x, seed=0), source.tensor("bernoulli", x=np.asarray(x), seed=0)
    )
