"""Bundles of a real model's size are served, and no small request costs much."""

import contextlib

import costly
import pytest
from harness import Server
from wire import MIB, cpu_seconds, peak_mib, wait_until, wait_until_asleep

pytestmark = pytest.mark.plain_build


def test_a_header_of_200_000_tensors_needs_no_flag():
    request = costly.checkpoint(200_000, [2, 2])
    with Server() as server:
        tail = server.post("/v1/bundle", request, {"Range": "bytes=-8"})
        assert peak_mib(server) * MIB < 6 * len(request)
        name = "model.layers.99.mlp.experts.999.up_proj.weight"  # the last, by its bytes
        last = server.tensor(op="uniform", shape=[2, 2], dtype="bf16", name=name)
    assert (tail.status, tail.body) == (206, last.tobytes())


def test_twenty_downloads_of_20_000_tensors_run_at_once():
    request = costly.checkpoint(20_000, [2048, 7168])
    with Server() as server, contextlib.ExitStack() as stack:
        connections = [stack.enter_context(contextlib.closing(server.connect())) for _ in range(20)]
        for connection in connections:
            connection.request("POST", "/v1/bundle", request)
        responses = [stack.enter_context(each.getresponse()) for each in connections]
        assert [response.status for response in responses] == [200] * 20
        assert len({response.read(4096) for response in responses}) == 1


COSTLY = {
    "shared-shape": lambda: costly.long_shared_shape(2000),
    "long-header": lambda: costly.empty_entries(20_000, shape=[0] + [2**60] * 31, format="indexed"),
    "long-bracket": costly.long_glob,
    "run-of-brackets": lambda: costly.long_glob("*" + "[a]" * 21_000 + "[b]*"),
    "long-run": lambda: costly.long_glob("*" + "a?" * 16_000 + "b*"),
    "padded-shape": lambda: costly.empty_entries(30_000, shape=" " * 3_000_000 + "1"),
    "unnamed-draws": lambda: costly.compact(
        {"engine": "torch", "op": "rand", "shape": 1, "draws": [{}] * 50_000 + [{"name": "w"}]}
    ),
    "draws-that-are-never-made": lambda: costly.compact(
        after(lambda i: {"op": "rand", "shape": i}, draws=[{"repeat": 0}] * 5000 + [{"name": "w"}])
    ),
    "many-rules": lambda: costly.empty_entries(1, rules=[{"match": "*", "shape": 1}] * 50_000),
}


def assert_in_proportion(target, request, status, seconds=5):
    """A cost that was the product of two sizes would come to many times these bounds."""
    with Server("--threads", "2", "--max-working-bytes", "64MiB") as server:
        idle = peak_mib(server)
        assert server.post(target, request, {"Range": "bytes=-1"}).status == status
        assert peak_mib(server) - idle < 64
        assert cpu_seconds(server) < seconds


@pytest.mark.parametrize("name", COSTLY)
def test_a_request_costs_in_proportion_to_its_bytes(name):
    assert_in_proportion("/v1/bundle", COSTLY[name](), 206)


@pytest.mark.parametrize("name", ["long-header", "many-rules"])
def test_a_request_that_grows_past_the_budget_is_refused_on_its_way(name):
    with Server("--max-working-bytes", "8MiB") as server:
        idle = peak_mib(server)
        answer = server.post("/v1/bundle", COSTLY[name]())
        assert (answer.status, peak_mib(server) - idle < 12) == (422, True)
    assert "--max-working-bytes" in answer.json()["detail"]


def test_matching_takes_turns_and_stops_when_its_client_leaves():
    """Rules times names is the one product that is left. This one would take over a minute."""
    rules = [{"match": "*" + "[a]" * 300 + "b"}] * 18
    tensors = {f"{'a' * 2000}{i}": {} for i in range(2000)}
    request = costly.compact({"op": "normal", "shape": 1, "rules": rules, "tensors": tensors})
    with Server("--threads", "1") as server:
        with contextlib.closing(server.connect()) as connection:
            connection.request("POST", "/v1/bundle", request)
            wait_until(lambda: cpu_seconds(server) > 0.2)
            assert server.get("/v1/tensor?op=normal&shape=1e6").status == 200
        wait_until_asleep(server)
        assert cpu_seconds(server) < 5


def after(entry, **fields):
    """Its entries all differ."""
    entries = [entry(i) for i in range(16_384)]
    return {"engine": "torch", "op": "rand", "shape": 1, "after": entries, **fields}


LOOSE = ["mean", "loc", "mu", "low", "high", "a", "b", "min", "max", "from", "to", "p", "n", "rate"]
SINGLE = {
    "after": (lambda: after(lambda i: {"op": "rand", "shape": i}), 200),
    "after-like": (lambda: after(lambda i: {"op": "rand", "like": {"shape": i}}), 200),
    "after-in-strings": (lambda: after(lambda i: {"op": "rand", "shape": "1," * 31 + str(i)}), 200),
    "after-and-key-path": (
        lambda: after(
            lambda i: {"op": "uniform", "shape": i},
            op="uniform",
            engine="numpy",
            seed=[1] * 4096,
            key_path=[{"spawn": 0}] * 90_000,
        ),
        200,
    ),
    "empty-entries": (
        lambda: {"patches": [{"where": {"beyond": after(lambda _: {})}, "value": 0}] * 8},
        422,
    ),
    "loose-attributes": (
        lambda: {
            "attrs": {"s" + "_" * 61 + "td": 1},
            **dict.fromkeys([*LOOSE, *map(str.upper, LOOSE)], 0),
        },
        422,
    ),
}


@pytest.mark.parametrize("name", SINGLE)
def test_a_single_request_costs_in_proportion_too(name):
    make, status = SINGLE[name]
    assert_in_proportion("/v1/infer", costly.compact(make()), status, seconds=1.5)


@pytest.mark.parametrize(
    "shared",
    [
        {"engine": "torch", "after": [{"op": "normal", "shape": 1}] * 2000},
        {"engine": "numpy", "seed": str([1] * 4096)},
    ],
    ids=["after", "a list in a string"],
)
def test_a_long_list_cannot_be_multiplied_by_many_tensors(server, shared):
    answer = server.post("/v1/bundle", costly.empty_entries(150_000, shape=0, **shared))
    assert answer.status == 422
    assert "shorten the shared lists" in answer.json()["detail"]


def test_the_limit_on_values_holds_for_each_tensor_and_sixteenfold_for_all():
    def refusal(body):
        answer = server.post("/v1/bundle", body)
        return answer.status == 422 and answer.json()["detail"]

    def with_x(count):
        return {"op": "bernoulli", "tensors": {"w": {"x": [1] * count}}}

    with Server("--max-json-values", "100") as server:
        assert not refusal(costly.empty_entries(1596))
        assert "(--max-json-values); this request needs 101" in refusal(costly.empty_entries(1597))
        assert not refusal(with_x(98))
        assert "(--max-json-values); this request needs 101" in refusal(with_x(99))


def test_one_refusal_names_every_flag():
    limits = {
        "--max-response-bytes": "1000",
        "--max-replay-draws": "1000",
        "--max-permutation-elements": "1000",
        "--max-working-bytes": "1MiB",
    }
    tensors = {"p": {"engine": "numpy", "op": "permutation", "shape": 10**6}}
    with Server(*(word for flag in limits.items() for word in flag)) as server:
        detail = server.refusal("/v1/bundle", tensors=tensors)["detail"]
    assert [flag for flag in limits if flag in detail] == list(limits)
