"""The recorder, from notes that it took under the real PyTorch. test_hooks.py takes them again."""

import dataclasses
import json
import multiprocessing
import random

import numpy as np
import pytest
import seedbed
from seedbed._recorder import checker
from seedbed._recorder.elsewhere import Elsewhere
from seedbed._recorder.recording import Recording
from stored_notes import stored

PROGRAMS = stored()

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def client(server):
    return seedbed.Client(server.url, cache="")


def recording_of(name, client):
    return Recording(list(PROGRAMS[name]["notes"]), "2.14.1+cu130", client)


def contents(arrays):
    return {name: (a.dtype.name, a.shape, a.tobytes()) for name, a in arrays.items()}


def replayed(request, client):
    return contents(client.bundle(json.loads(json.dumps(request, allow_nan=False))))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_manifest_gives_every_tensor_or_leaves_it_over(client, name, recwarn):
    tensors = PROGRAMS[name]["tensors"]
    manifest = recording_of(name, client).manifest(tensors)
    given = {key: tensor for key, tensor in tensors.items() if not key.startswith("left")}
    assert replayed(manifest.request, client) == contents(given)
    assert manifest.leftover.keys() == tensors.keys() - given.keys()
    assert len(recwarn) == bool(manifest.leftover)


def test_the_warning_says_why_each_tensor_is_left_over(client):
    tensors = PROGRAMS["leftovers"]["tensors"] | {"step": 7}
    with pytest.warns(seedbed.SeedbedWarning, match="left_cauchy: drawn by cauchy_"):
        manifest = recording_of("leftovers", client).manifest(tensors)
    assert "changed afterwards" in manifest.reasons["left_nudged"]
    assert "computed" in manifest.reasons["left_table"]
    assert "not a tensor" in manifest.reasons["step"]
    assert manifest.leftover["left_table"] is tensors["left_table"]


def test_one_wrong_bit_in_any_tensor_is_never_claimed(client):
    tensors = {}
    for name, array in (PROGRAMS["layers"]["tensors"] | PROGRAMS["derived"]["tensors"]).items():
        if array.size:
            tensors[name] = array.copy()
            tensors[name].reshape(-1).view(np.uint8)[array.size // 2 * array.itemsize] ^= 1
    notes = PROGRAMS["layers"]["notes"] + PROGRAMS["derived"]["notes"]
    with pytest.warns(seedbed.SeedbedWarning):
        manifest = Recording(notes, "2.14.1", client).manifest(tensors)
    claimed = {name: tensors[name] for name in tensors.keys() - manifest.leftover.keys()}
    assert replayed(manifest.request, client) == contents(claimed)


def test_large_tensors_are_compared_piece_by_piece(client, monkeypatch):
    tensors = PROGRAMS["layers"]["tensors"]
    whole = recording_of("layers", client).manifest(tensors).request
    monkeypatch.setattr(checker, "PIECE_ELEMENTS", 9)
    assert recording_of("layers", client).manifest(tensors).request == whole


@pytest.mark.parametrize(
    ("name", "form"), [("every_op", "draws"), ("under_way", "draws"), ("generators", "tensors")]
)
def test_draws_replay_in_order(client, name, form):
    request = recording_of(name, client).draws()
    assert form in request
    assert replayed(request, client) == contents(PROGRAMS[name]["tensors"])


def test_a_draw_that_seedbed_lacks_keeps_its_number(client):
    with pytest.warns(seedbed.SeedbedWarning, match="0002: drawn by cauchy_"):
        draws = client.bundle(recording_of("leftovers", client).draws())
    assert list(draws) == ["0000", "0001", "0003"]
    assert draws["0003"].tobytes() == PROGRAMS["leftovers"]["tensors"]["after_them"].tobytes()


def test_a_draw_with_other_values_than_seedbeds_is_left_out(client):
    recording = recording_of("every_op", client)
    recording.notes[1] = dataclasses.replace(recording.notes[1], checksum=0)
    with pytest.warns(seedbed.SeedbedWarning, match="0001: .* differs from the engine"):
        request = recording.draws()
    expected = contents(PROGRAMS["every_op"]["tensors"])
    del expected["0001"]
    assert replayed(request, client) == expected


def test_an_unknown_release_becomes_the_newest_that_matches(client):
    recording = recording_of("every_op", client)
    recording.version = "3.0.0"
    tensors = PROGRAMS["every_op"]["tensors"]
    request = recording.manifest({name: tensors[name] for name in ("0000", "0001")}).request
    assert (request["engine"], request["version"]) == ("torch", "2.16.0")
    assert replayed(request, client) == contents({name: tensors[name] for name in ("0000", "0001")})


def test_noise_stands_under_a_name_of_its_own(client):
    results = PROGRAMS["every_op"]["tensors"]
    noises = client.bundle(recording_of("every_op", client).draws(noise=True))
    assert [name for name in noises if name not in results] == [f"000{i}.noise" for i in (4, 6, 7)]
    weights = np.float32([[0.1, 0.0, 0.6, 0.3], [5.0, 1.0, 1.0, 2.0]])
    assert ((noises["0004.noise"] < weights / 5) == results["0004"]).all()
    assert ((weights / noises["0006.noise"]).argmax(1) == results["0006"].ravel()).all()


def test_a_move_that_has_no_note_is_told(client):
    recording = recording_of("every_op", client)
    del recording.notes[3]
    with pytest.warns(seedbed.SeedbedWarning, match="before 0003: a generator moved"):
        recording.draws()


def start_a_process():
    process = multiprocessing.get_context("fork").Process()
    process.start()
    process.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("program", "told"),
    [
        (lambda: (np.random.seed(1), random.seed(1)), []),
        (lambda: (np.random.seed(0), np.random.rand()), ["numpy.random"]),
        (lambda: (random.random(), random.seed(0)), ["random"]),
        (lambda: np.random.default_rng(0).random(), ["numpy.random.default_rng"]),
        (start_a_process, ["other processes"]),
    ],
)
def test_draws_made_elsewhere_are_noticed_and_seeding_is_not(program, told):
    seeding = np.random.seed, random.seed
    for _ in range(2):  # the second run ends in the state that it began with
        elsewhere = Elsewhere()
        with elsewhere.watching():
            program()
        random.random()
        assert list(elsewhere.reasons()) == told
    assert (np.random.seed, random.seed) == seeding


@pytest.mark.parametrize("words", [4, 10**6])
def test_many_rounds_on_two_generators_are_within_the_default_limits(server, words):
    tensors = {
        f"{2 * turn + seed:05}": {"seed": seed, "offset": turn * words}
        for turn in range(8300)
        for seed in range(2)
    }
    request = {"engine": "torch", "op": "uniform", "shape": [4], "tensors": tensors}
    connection = server.connect()
    connection.request(
        "POST", "/v1/bundle", json.dumps(request), {"Content-Type": "application/json"}
    )
    assert connection.getresponse().status == 200
    connection.close()
