"""The recorder inside the real PyTorch, which `make recording-test` installs."""

import os
import re
import subprocess
import threading

import numpy as np
import pytest
import seedbed
import stored_notes
from harness import BINARY, ROOT

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("error::seedbed.SeedbedWarning")


def replay(request):
    return [tensor for _, tensor in sorted(seedbed.torch.bundle(request).items())]


def test_the_stored_notes_are_those_taken_now():
    """If not, `make recording-notes` writes them anew."""
    assert stored_notes.taken_now() == stored_notes.PATH.read_text()


def test_no_value_and_no_state_changes():
    import programs

    def outcome(run):
        programs.before()
        tensors = {name: tensor.tolist() for name, tensor in run().items()}
        return tensors, torch.get_rng_state().tolist()

    for run in programs.PROGRAMS.values():
        with seedbed.torch.record():
            recorded = outcome(run)
        assert recorded == outcome(run)


def test_gradients_pass_through_draws():
    def gradient():
        torch.manual_seed(0)
        x = torch.ones(50, requires_grad=True)
        torch.nn.functional.rrelu(torch.nn.functional.dropout(-x), training=True).sum().backward()
        return x.grad

    with seedbed.torch.record():
        recorded = gradient()
    assert torch.equal(recorded, gradient())


def test_the_hooks_leave_with_the_block_even_on_an_error():
    loop = torch.nn.init._no_grad_trunc_normal_
    with pytest.raises(RuntimeError, match="std"), seedbed.torch.record() as recording:
        torch.rand(2)
        torch.empty(2).normal_(0, -1)
    torch.rand(2)
    assert len(recording.notes) == 1
    assert torch.nn.init._no_grad_trunc_normal_ is loop


def test_recordings_nest():
    with seedbed.torch.record() as outer:
        first = torch.rand(2)
        with seedbed.torch.record() as inner:
            second = torch.rand(3)
        third = torch.rand(4)
    assert torch.equal(torch.cat(replay(outer.draws())), torch.cat([first, second, third]))
    assert torch.equal(*replay(inner.draws()), second)


def test_what_uses_no_words_is_not_a_draw():
    with seedbed.torch.record() as recording:
        torch.nn.Linear(3, 3, device="meta")
        torch.nn.init.trunc_normal_(torch.empty(3, device="meta"))
        torch.rand(0)
        torch.nn.functional.dropout(torch.ones(3), training=False)
        torch.nn.functional.scaled_dot_product_attention(*torch.ones(3, 1, 1, 2, 2))
    assert replay(recording.draws()) == []


def test_threads_that_share_a_generator_are_noted_one_by_one():
    drawn = []
    threads = [
        threading.Thread(target=lambda: drawn.extend(torch.rand(500) for _ in range(20)))
        for _ in range(4)
    ]
    with seedbed.torch.record() as recording:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    replayed = replay(recording.draws())
    assert sorted(t.tolist() for t in replayed) == sorted(t.tolist() for t in drawn)


@pytest.mark.parametrize("mode", ["inference_mode", "no_grad", "enable_grad"])
def test_other_ways_to_call_the_same_kernels(mode):
    with getattr(torch, mode)(), seedbed.torch.record() as recording:
        drawn = [
            torch.rand(3, out=torch.empty(0)),
            torch.randn_like(torch.empty(5, 4).T),
            torch.normal(1, 2, (20,)),
            torch.randint_like(torch.empty(3, dtype=torch.uint8), 9),
            torch.bernoulli(torch.full((9,), 0.3, dtype=torch.bfloat16)),
            torch.bernoulli(torch.linspace(0, 1, 9).half()),
            torch.bernoulli(torch.linspace(0, 1, 9), out=torch.empty(0)),
            torch.bernoulli(torch.ones(9), 0.4),
            torch.native_dropout(torch.ones(9), 0.5, True)[1],
            torch.empty(2, 9, dtype=torch.bool).bernoulli_(torch.linspace(0, 1, 9)),
            torch.multinomial(torch.ones(9), 4, out=torch.empty(0, dtype=torch.int64)),
            torch.nn.functional.dropout2d(torch.ones(2, 9, 1, 1)).div(2),
            *(torch.empty(3, dtype=t).random_() for t in (torch.half, torch.double, torch.int8)),
        ]
    replayed = replay(recording.draws())
    assert [(t.dtype, t.tolist()) for t in replayed] == [(t.dtype, t.tolist()) for t in drawn]


def test_the_manuals_recipe(tmp_path, monkeypatch):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/recording.md").read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BINARY.parent), prepend=":")
    program = {}
    for language, block in blocks:
        if language == "python":
            exec(block, program)
        else:
            subprocess.run(["sh", "-ec", block], check=True)
    x, mask = (
        torch.from_file(str(path), size=path.stat().st_size // 4).view(8, -1)
        for path in sorted(tmp_path.glob("noise/000[01]*"))
    )
    assert torch.equal(program["model"][0](x) * mask.div(0.9), program["output"])


def test_a_drawn_tensor_can_still_be_resized():
    with seedbed.torch.record():
        assert torch.rand(2).resize_(9000).shape == (9000,)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("length", [1, 3])
def test_the_caller_chooses_noise_or_results_whatever_the_length(monkeypatch, dtype, length):
    monkeypatch.setattr("seedbed._recorder.hooks.MOST_VALUES", 150)
    weights = torch.arange(100, dtype=getattr(torch, dtype))
    with seedbed.torch.record() as recording:
        tokens = [torch.multinomial(weights, 1).item() for _ in range(length)]
    results = seedbed.torch.bundle(recording.draws())
    assert {name: t.item() for name, t in results.items()} == {
        f"{index:04}": token for index, token in enumerate(tokens)
    }
    noises = seedbed.torch.bundle(recording.draws(noise=True))
    assert {name: (weights / t).argmax().item() for name, t in noises.items()} == {
        f"{index:04}.noise": token for index, token in enumerate(tokens)
    }


@pytest.mark.parametrize("shape", [(1, 262000), (8, 50257)])
def test_the_request_stays_within_the_limit_on_one_tensors_values(shape):
    with seedbed.torch.record() as recording:
        tokens = torch.multinomial(torch.ones(shape), 1)
    assert torch.equal(*replay(recording.draws()), tokens)


@pytest.mark.parametrize("most", [0.3, 0.9])
def test_the_noise_of_a_bernoulli_does_not_depend_on_its_probabilities(most):
    p = torch.linspace(0.3, most, 50)
    with seedbed.torch.record() as recording:
        drawn = torch.bernoulli(p)
    noise = seedbed.torch.bundle(recording.draws(noise=True))["0000.noise"]
    assert torch.equal(noise < p, drawn.bool())


def test_results_too_many_to_hold_are_refused():
    p = torch.linspace(0, 1, 2**18)
    with seedbed.torch.record() as recording:
        drawn = torch.bernoulli(p)
    with pytest.raises(ValueError, match=r"from draw 0000 on.*draws\(noise=True\)"):
        recording.draws()
    assert torch.equal(replay(recording.draws(noise=True))[0] < p, drawn.bool())


def test_a_normal_of_tensors_gives_its_noise():
    mean, std = torch.arange(20.0), torch.full((20,), 3.0)
    with seedbed.torch.record() as recording:
        drawn = torch.normal(mean, std)
    with pytest.warns(seedbed.SeedbedWarning, match="normal noise"):
        request = recording.draws()
    assert request == recording.draws(noise=True)
    assert torch.equal(seedbed.torch.bundle(request)["0000.noise"] * std + mean, drawn)


def test_every_cpu_kernel_that_takes_a_generator_is_watched():
    from seedbed._recorder.calls import CALLS

    drawing = {
        f"{schema.name}.{schema.overload_name}".rstrip(".")
        for schema in torch._C._jit_get_all_schemas()
        if schema.name.startswith("aten::") and "Generator" in str(schema)
    } & set(torch._C._dispatch_get_all_op_names())
    on_cpu = {op for op in drawing if torch._C._dispatch_has_kernel_for_dispatch_key(op, "CPU")}
    assert on_cpu == {f"aten::{name}" for name in CALLS.keys() - {"trunc_normal_"}}


def test_a_move_that_has_no_note_is_told():
    def unseen():
        with torch._C._ExcludeDispatchKeyGuard(
            torch._C.DispatchKeySet(torch._C.DispatchKey.BackendSelect)
        ):
            scratch.uniform_()

    scratch = torch.empty(3)
    with seedbed.torch.record() as recording:
        torch.rand(2)
        unseen()
        torch.rand(2)
        unseen()
    assert list(recording.reasons) == ["before 0001", "at the end"]
    with pytest.warns(seedbed.SeedbedWarning, match="before 0001, at the end: a generator moved"):
        recording.draws()


def test_draws_from_numpy_are_told():
    with seedbed.torch.record() as recording:
        weight = torch.from_numpy(np.random.rand(9))
    with pytest.warns(seedbed.SeedbedWarning, match="numpy.random: the program drew from it"):
        recording.draws()
    with pytest.warns(seedbed.SeedbedWarning, match="lacks the draws of numpy.random"):
        assert "numpy.random" in recording.manifest({"w": weight}).reasons["w"]


class Noise(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return torch.rand(4)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loaders_workers_are_told(start):
    loader = torch.utils.data.DataLoader(
        Noise(), num_workers=1, multiprocessing_context=start, persistent_workers=True
    )
    for _ in ("they start in the block", "they were there before"):
        with seedbed.torch.record() as recording:
            list(loader)
        with pytest.warns(seedbed.SeedbedWarning, match="other processes: .*num_workers=0"):
            recording.draws()


def test_a_fork_is_told_and_a_command_is_not():
    with seedbed.torch.record() as recording:
        subprocess.run("true")
        assert not recording.reasons
        os.waitpid(os.fork() or os._exit(0), 0)
    assert list(recording.reasons) == ["other processes"]


def test_compiled_draws_are_told_or_recorded():
    def noisy(x):
        return torch.rand_like(x)

    x, compiled = torch.ones(9), torch.compile(noisy)
    for _ in ("it is compiled in the block", "it was compiled before"):
        with seedbed.torch.record() as recording:
            compiled(x)
        with pytest.warns(seedbed.SeedbedWarning, match="torch.compile: .*fallback_random"):
            recording.draws()
    torch.compiler.reset()
    with torch._inductor.config.patch(fallback_random=True), seedbed.torch.record() as recording:
        drawn = torch.compile(noisy)(x)
    assert torch.equal(*replay(recording.draws()), drawn)


def test_what_no_safetensors_file_holds_is_left_over():
    with seedbed.torch.record() as recording:
        tensors = {
            "sparse": torch.rand(3).to_sparse(),
            "meta": torch.empty(3, device="meta"),
            "complex": torch.randn(3, dtype=torch.complex64),
            "parameter": torch.nn.Parameter(torch.rand(3)),
        }
    with pytest.warns(seedbed.SeedbedWarning):
        manifest = recording.manifest(tensors)
    assert list(manifest.leftover) == ["sparse", "meta", "complex"]
    assert torch.equal(*replay(manifest.request), tensors["parameter"])
