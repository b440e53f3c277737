"""seedbed.torch.use, on the real PyTorch. `make use-test` runs it."""

import copy
import re
import threading
from contextlib import nullcontext
from functools import partial

import pytest
import seedbed
from harness import ROOT

torch = pytest.importorskip("torch", reason="`make use-test` runs it")
from torch import nn  # noqa: E402
from torch.nn import functional  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

use = seedbed.torch.use
CARD = {"engine": "torch-cuda", "device": "RTX 4090"}
ENGINES = [{"engine": "philox"}, {"engine": "torch"}, CARD]
each_engine = pytest.mark.parametrize("engine", ENGINES, ids=lambda fields: fields["engine"])
P = torch.linspace(0.01, 0.99, 60).view(6, 10)

CALLS = {
    "rand": lambda: torch.rand(700),
    "randn, in a pair": lambda: torch.randn(3),
    "randn": lambda: torch.randn(50, 33, dtype=torch.bfloat16),
    "scalar": lambda: torch.randn(()),
    "the same again": lambda: torch.empty(700).uniform_(),
    "signs": lambda: torch.cat([torch.empty(20).normal_(m, 0) for m in (0.0, -0.0)]).signbit(),
    "inside a larger one": lambda: (whole := torch.zeros(3, 20), whole[1].normal_())[0],
    "negated": lambda: torch.empty(20)._neg_view().uniform_(),
    "empty": lambda: torch.randn(0, 3),
    "complex": lambda: torch.randn(20, dtype=torch.complex64) + torch.rand(20, dtype=torch.cfloat),
    "transposed": lambda: torch.empty(9, 7).T.normal_(1, 2),
    "with gaps": lambda: torch.zeros(9, 8)[:, ::2].uniform_(-1, 3),
    "no width": lambda: torch.empty(4).uniform_(2, 2),
    "like": lambda: torch.rand_like(P.T),
    "out": lambda: torch.randn(20, out=torch.empty(0)),
    "log_normal": lambda: torch.empty(5).log_normal_(),
    "exponential": lambda: torch.empty(5, dtype=torch.float64).exponential_(2),
    "trunc_normal": lambda: nn.init.trunc_normal_(nn.Parameter(torch.empty(9, 9)), 0, 1, -1, 1),
    "trunc_normal, own generator": lambda: nn.init.trunc_normal_(
        torch.empty(30), generator=torch.Generator().manual_seed(1)
    ),
    "randint": lambda: torch.randint(-5, 2**40, (9,)),
    "random_": lambda: torch.empty(9, dtype=torch.int32).random_(),
    "random_ of floats": lambda: torch.empty(9).random_(),
    "random_ from": lambda: torch.empty(9, dtype=torch.int16).random_(3, None),
    "random_ of all": lambda: torch.empty(9, dtype=torch.int64).random_(-(2**63), None),
    "randperm": lambda: torch.randperm(40),
    "randperm of 1": lambda: torch.randperm(1),
    "bernoulli": lambda: torch.bernoulli(P),
    "bernoulli of halves": lambda: torch.bernoulli(P.half().T),
    "bernoulli_": lambda: torch.empty(6, 10).bernoulli_(0.3) + torch.empty(6, 10).bernoulli_(P[0]),
    "multinomial": lambda: torch.multinomial(P, 1),
    "multinomial of halves": lambda: torch.multinomial(P.bfloat16(), 1),
    "multinomial, transposed": lambda: torch.multinomial(P.T, 1),
    "normal of tensors": lambda: torch.normal(P, P[0]) + torch.normal(P, 2.0) + torch.normal(1, P),
    "dropout": lambda: functional.dropout(P, 0.3) + functional.dropout(P.T, 0.1).T,
    "dropout in place": lambda: functional.dropout(P.clone(), 0.3, inplace=True),
    "native_dropout": lambda: torch.native_dropout(P, 0.3, True)[0],
    "dropout2d": lambda: (
        functional.dropout2d(P.view(2, 30, 1, 1)) + functional.alpha_dropout(P, 0.2, True).sum()
    ),
    "rrelu, in eval": lambda: functional.rrelu(-P),
    "Categorical": lambda: torch.distributions.Categorical(P).sample(),
    "Linear": lambda: nn.Linear(30, 20).weight,
}
NOT_ON_A_CARD = {
    "several samples": lambda: torch.multinomial(P, 4) + torch.multinomial(P, 4, True),
    "narrow trunc_normal": lambda: nn.init.trunc_normal_(torch.empty(50), 0, 1, 1, 1.5),
    "attention": lambda: functional.scaled_dot_product_attention(
        *[P[None, None]] * 3, dropout_p=0.5
    ),
    "lstm": lambda: nn.LSTM(10, 4, 2, dropout=0.5)(P)[0],
}


def run(calls, seed=42):
    torch.manual_seed(seed)
    return {name: (call().detach(), torch.get_rng_state()) for name, call in calls.items()}


@pytest.mark.parametrize("mode", [nullcontext, torch.inference_mode])
@pytest.mark.parametrize("seed", [42, -7])
def test_the_engine_torch_equals_the_plain_run_in_values_and_state(seed, mode):
    with mode():
        plain = run(CALLS | NOT_ON_A_CARD, seed)
        with use("torch") as route:
            given = []
            route.on_draw = lambda name, _: given.append(name)
            routed = run(CALLS | NOT_ON_A_CARD, seed)
    assert len(given) > len(plain)
    assert [name for name in plain if not all(map(torch.equal, plain[name], routed[name]))] == []


def test_the_engine_torch_goes_on_from_plain_draws():
    def program(block):
        torch.manual_seed(3)
        torch.randn(100_001), torch.randn(1)
        with block:
            inside = torch.randn(5)
        return torch.cat([inside, torch.randn(3)])

    assert torch.equal(program(nullcontext()), program(use("torch")))


@pytest.mark.parametrize("engine", [ENGINES[0], CARD], ids=["philox", "card"])
def test_no_call_reaches_the_cpus_generator(engine):
    calls = CALLS | ({} if engine is CARD else NOT_ON_A_CARD)
    plain, untouched = run(calls), torch.manual_seed(42).get_state()[:5048]
    with use(**engine):
        first, again = run(calls), run(calls)
    for name, (value, state) in first.items():
        assert torch.equal(state[:5048], untouched), name
        assert torch.equal(value, again[name][0]), name
        assert (value.shape, value.dtype, value.stride()) == (
            plain[name][0].shape,
            plain[name][0].dtype,
            plain[name][0].stride(),
        ), name


@each_engine
def test_the_numbers_are_the_engines(engine):
    ours = seedbed.torch.Generator(seed=2**40 + 1, **engine)
    with use(**engine):
        torch.manual_seed(2**40 + 1)
        assert torch.equal(torch.randn(300, 999), ours.tensor("normal", (300, 999)))
        mask = ours.tensor("dropout_mask", 64, p=0.25)
        assert torch.equal(functional.dropout(torch.ones(64), 0.25), mask / 0.75)
        assert torch.equal(torch.multinomial(P, 1), ours.tensor("multinomial", x=P))
        assert torch.equal(torch.rand(3), ours.tensor("uniform", 3))


def test_a_cards_published_numbers():
    with use("torch-cuda"):
        torch.manual_seed(42)
        assert torch.randn(2).tolist() == pytest.approx([0.1940188, 2.1613736], abs=1e-7)


def test_vmap_gives_no_batch_one_truncated_normal():
    with use(), pytest.raises(RuntimeError, match="vmap"):
        torch.vmap(nn.init.trunc_normal_, randomness="different")(P.clone())


@each_engine
def test_a_server_gives_the_same(engine, server):
    with use(**engine):
        here = run(CALLS)
    with use(**engine, client=seedbed.Client(server.url, cache="")):
        there = run(CALLS)
    assert [name for name in here if not all(map(torch.equal, here[name], there[name]))] == []


def test_dropout_ignores_strides_as_in_pytorch_2_6():
    with use("torch", version="2.6.0"):
        masks = [run({"": partial(functional.dropout, x)})[""][0] for x in (P.T, P.T.contiguous())]
    assert torch.equal(*masks)


def test_philox_ignores_strides():
    with use():
        torch.manual_seed(0)
        plain = torch.empty(2, 3, 4, 5).normal_()
        torch.manual_seed(0)
        assert torch.equal(
            plain, torch.empty_like(plain, memory_format=torch.channels_last).normal_()
        )


@each_engine
def test_states_are_saved_and_restored(engine):
    with use(**engine):
        torch.manual_seed(1)
        first = torch.randn(7)
        state = torch.get_rng_state()
        with torch.random.fork_rng():
            forked = torch.randn(7)
        own = torch.Generator().manual_seed(1)
        assert torch.equal(torch.randn(7, generator=own), first)
        assert torch.equal(torch.randn(7, generator=copy.deepcopy(own)), forked)
        assert torch.equal(torch.randn(7), forked)
        assert not torch.equal(first, forked)
    with use(**engine):
        torch.set_rng_state(state)
        assert torch.equal(torch.randn(7), forked)


def test_pytorch_leaves_the_count_alone():
    torch.manual_seed(0)
    with use():
        torch.rand(1)
    count = torch.get_rng_state()[5048:5053]
    for call in (CALLS | NOT_ON_A_CARD).values():
        call()
    torch.poisson(P), torch.distributions.Gamma(P, P).sample(), torch.empty(3).cauchy_()
    assert torch.equal(torch.get_rng_state()[5048:5053], count)
    assert count.any()


@each_engine
@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("inside", ["both", "forward", "backward"])
def test_checkpointing_gives_the_same_gradients(engine, reentrant, inside):
    def gradient(call):
        torch.manual_seed(0)
        x = P.clone().requires_grad_()
        with nullcontext() if inside == "backward" else use(**engine):
            loss = call(lambda x: functional.dropout(x, 0.5).square(), x).sum()
        with nullcontext() if inside == "forward" else use(**engine):
            loss.backward()
        return x.grad

    expected = gradient(lambda function, x: function(x))
    assert torch.equal(gradient(partial(checkpoint, use_reentrant=reentrant)), expected)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_block_inside_a_checkpoint(reentrant):
    x = torch.ones(64, requires_grad=True)
    kept = checkpoint(use()(functional.dropout), x, use_reentrant=reentrant)
    kept.sum().backward()
    assert torch.equal(x.grad, kept)


class Noise(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return torch.initial_seed(), torch.rand(4)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_dataloaders_workers_each_have_a_stream(start):
    loader = torch.utils.data.DataLoader(
        Noise(), None, num_workers=2, multiprocessing_context=start
    )
    torch.manual_seed(5)
    with use("torch-cuda"):
        items = list(loader)
        assert torch.equal(
            torch.rand(2), seedbed.torch.tensor("uniform", 2, engine="torch-cuda", seed=5)
        )
    assert items[0][0] + 1 == items[1][0]
    for seed, noise in items:
        assert torch.equal(
            noise, seedbed.torch.tensor("uniform", 4, engine="torch-cuda", seed=seed)
        )


def test_threads_share_the_stream():
    drawn = []
    with use():
        torch.manual_seed(0)
        threads = [
            threading.Thread(target=lambda: drawn.extend(torch.rand(()).item() for _ in range(50)))
            for _ in range(4)
        ]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
    ours = seedbed.Generator()
    assert sorted(drawn) == sorted(ours.tensor("uniform", ()).item() for _ in range(200))


def test_cpu_generators_are_kept_beside_a_stand_in():
    on_cpu = torch.randn(4, generator=torch.Generator().manual_seed(42))
    on_card = seedbed.torch.tensor("normal", 4, engine="torch-cuda", seed=42)
    for keep, from_default in (("generators", on_card), ("all", on_cpu)):
        with use("torch-cuda", keep_cpu=keep):
            torch.manual_seed(42)
            card, cpu = torch.Generator("cuda").manual_seed(42), torch.Generator().manual_seed(42)
            assert isinstance(card, torch.Generator)
            assert isinstance(torch.default_generator, torch.Generator)
            assert torch.equal(torch.randn(4, generator=cpu), on_cpu)
            for generator in (copy.deepcopy(card), card.clone_state(), card):
                assert torch.equal(torch.randn(4, generator=generator), on_card)
            assert card.get_offset() == 4
            torch.poisson(P, cpu)
            assert torch.equal(torch.randn(4, generator=card.set_offset(0)), on_card)
            assert torch.equal(torch.randn(4), from_default)
    assert torch.Generator is torch._C.Generator


def test_a_cards_seed_and_state_reach_the_stream(monkeypatch):
    own = []
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda: torch.ones(16, dtype=torch.uint8))
    monkeypatch.setattr(torch.cuda, "set_rng_state", own.append)
    with use("torch-cuda"):
        torch.cuda.manual_seed(42)
        state = torch.cuda.get_rng_state()
        first = torch.randn(2)
        torch.cuda.set_rng_state(state)
        assert torch.equal(torch.randn(2), first)
    assert torch.equal(first, seedbed.torch.tensor("normal", 2, engine="torch-cuda", seed=42))
    assert own[0].tolist() == [1] * 16


@each_engine
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("poisson", lambda: torch.poisson(P)),
        ("cauchy_", lambda: torch.empty(3).cauchy_()),
        ("_standard_gamma", lambda: torch.distributions.Gamma(P, P).sample()),
        ("rrelu_with_noise", lambda: functional.rrelu(P, training=True)),
        ("normal_", lambda: torch.empty(3, dtype=torch.int32).normal_()),
        ("multinomial", lambda: torch.multinomial(-P, 1)),
        ("_fused_dropout", lambda: torch._fused_dropout(P, 0.5)),
    ],
)
def test_what_cannot_be_given_raises_and_moves_nothing(engine, name, call):
    state = torch.get_rng_state()
    with use(**engine), pytest.raises(RuntimeError, match=f"cannot give {name}: "):
        call()
    assert torch.equal(torch.get_rng_state(), state)


def test_a_cards_fused_dropout_raises_until_it_is_turned_off():
    with use(**CARD):
        for call in NOT_ON_A_CARD.values():
            with pytest.raises(RuntimeError, match="cannot give"):
                call()
        with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
            NOT_ON_A_CARD["attention"]()
        with torch.backends.cudnn.flags(enabled=False):
            NOT_ON_A_CARD["lstm"]()


def test_every_seeded_kernel_of_pytorch_is_known():
    from seedbed._recorder.calls import CALLS as KNOWN
    from seedbed._recorder.interception import aten
    from seedbed.torch._use.dropout import FUSED

    composites = ("ImplicitAutograd", "ExplicitAutograd", "ExplicitAutogradNonFunctional")
    has = torch._C._dispatch_has_kernel_for_dispatch_key
    own = {
        name[6:]
        for name in torch._C._dispatch_get_all_op_names()
        if name.startswith("aten::")
        and torch.Tag.nondeterministic_seeded in getattr(aten(name[6:]), "tags", ())
        and not any(has(name, f"Composite{kind}") for kind in composites)
    }
    # These draw nothing from a generator, or take no dropout above 0.
    harmless = (
        "backward",
        "_choice",
        "_for_cpu",
        "_state",
        "_mask_",
        "_shape",
        "quantized",
        "inplace",
    )
    assert {n for n in own if not n.endswith(harmless)} - {*KNOWN, *FUSED} == {"native_dropout"}


def test_compiled_code_is_routed_or_refused():
    def noisy(x):
        return x + torch.rand_like(x)

    with use():
        with pytest.raises(RuntimeError, match="fallback_random"):
            torch.compile(noisy)(P)
        torch.compiler.reset()
        with torch._inductor.config.patch(fallback_random=True):
            torch.manual_seed(1)
            assert torch.equal(
                torch.compile(noisy)(P), P + seedbed.torch.tensor("uniform", P.shape, seed=1)
            )


@pytest.mark.parametrize("block", [use, nullcontext])
def test_dropout_that_was_compiled_for_the_cpu_is_not_given_as_a_cards(block):
    torch.compiler.reset()
    compiled = torch.compile(nn.Dropout(), backend="aot_eager")
    with block():
        compiled(P)
    with use(**CARD), pytest.raises(RuntimeError, match="the CPU's choice of kernels"):
        compiled(P)


@pytest.mark.filterwarnings("error:Dynamo does not know")
def test_the_compiler_does_not_trace_seedbed_where_a_graph_breaks():
    def broken(x):
        noise = torch.randn(10, generator=torch.Generator().manual_seed(3))
        return x + noise + nn.init.trunc_normal_(torch.empty(10))

    with use():
        outcomes = [
            run({"": partial(f, P)})[""] for f in (broken, torch.compile(broken, backend="eager"))
        ]
    assert all(map(torch.equal, *outcomes))


def test_blocks_nest_and_leave_nothing_behind():
    torch.manual_seed(0)
    plain = torch.rand(3)
    with use():
        torch.manual_seed(0)
        with use("torch"):
            assert torch.equal(torch.rand(3), plain)
        with torch.device("meta"):
            nn.Linear(3, 3)
            assert torch.equal(
                torch.rand(3, device="cpu"),
                seedbed.torch.tensor("uniform", 3, seed=0, device="cpu"),
            )
        with pytest.raises(RuntimeError, match="open together"), seedbed.torch.record():
            pass
    torch.manual_seed(0)
    assert torch.equal(torch.rand(3), plain)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"engine": "numpy"}, "takes philox"),
        ({"seed": 1}, "manual_seed"),
        ({"keep_cpu": True}, "generators"),
        ({"engine": "torch-cuda", "device": "RTX 1"}, "RTX 1"),
    ],
)
def test_a_wrong_argument_is_named(fields, words):
    with pytest.raises((TypeError, ValueError, seedbed.SeedbedError), match=words), use(**fields):
        pass


def test_the_manuals_examples(capsys):
    program = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/programs.md").read_text(), re.S):
        exec(block, program)
    assert "0.1940, 2.1614" in capsys.readouterr().out
    assert program["model"].weight.std().item() == pytest.approx(0.02, rel=0.01)
