"""Requests as text give the server's answers inside a program, whatever else that program does."""

import json
import subprocess

import pytest
from harness import BINARY, ROOT
from outside import shell

pytestmark = pytest.mark.plain_build

QUERIES = [
    "op=normal&shape=200000&std=0.3&mean=0.1&name=w",
    "op=uniform&shape=100000&engine=numpy&dtype=float64&low=0.1&format=npy",
    "op=UNIFORM&shape=3&low=0.7&format=json",
    "op=normal&shape=3&std=-0.3",
]
BUNDLE = {
    "op": "normal",
    "attrs": {"std": 0.1},
    "rules": [{"match": "[a-z]?", "op": "uniform", "attrs": {"low": 0.3}}],
    "tensors": {name: {"shape": [5]} for name in ("aé", "ab", "éa", "Ia")},
}
LIBRARIES = {"shared": "-lseedbed", "static": "-l:libseedbed.a"}


@pytest.fixture(scope="module", params=LIBRARIES)
def host(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shell(
        f"""cc -I"$root" "$root/tests/library/host.c" -o host -Wl,-rpath,"$build" \
            -L"$build" {LIBRARIES[request.param]} -lm""",
        folder,
        root=ROOT,
        build=BINARY.parent,
    )
    return folder / "host"


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    """It has a decimal comma, and a small letter of "I" that is not "i"."""
    folder = tmp_path_factory.mktemp("locale")
    shell("localedef -i tr_TR -f ISO-8859-9 ./own", folder)
    return {"LOCPATH": folder, "LC_ALL": "own"}


@pytest.fixture(scope="module")
def expected(server):
    answers = [server.get(f"/v1/tensor?{query}") for query in QUERIES]
    answers.append(server.post("/v1/bundle", BUNDLE))
    assert [answer.status for answer in answers] == [200, 200, 200, 422, 200]
    described = {"op": "normal", "shape": 99, "attrs": {"std": 0.3}}
    ending = server.post("/v1/infer", described).body + server.post("/v1/summary", described).body
    return (
        b"".join(
            f"{answer.headers['ETag']}\n".encode() + answer.body
            if answer.status == 200
            else f"{answer.json()['detail']}\n".encode()
            for answer in answers
        )
        + ending
    )


@pytest.mark.parametrize("habit", ["locale", "rounding", "threads", "fork"])
def test_same_answers_as_the_server(host, habit, expected, request):
    variables = request.getfixturevalue("turkish") if habit == "locale" else {}
    command = [host, habit, *QUERIES, json.dumps(BUNDLE)]
    assert subprocess.check_output(command, env=variables) == expected
