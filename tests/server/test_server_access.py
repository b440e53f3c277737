"""The token and CORS."""

import pytest
from harness import Server
from wire import MIB, SMALL, complaint, run

TOKEN = "s3cret-Token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PAGE = "https://app.example"
PREFLIGHT = {"Origin": PAGE, "Access-Control-Request-Method": "POST"}


@pytest.fixture(scope="module")
def guarded():
    origins = "http://localhost:3000, HTTPS://App.Example:443/"
    with Server("--cors-origins", origins, env={"SEEDBED_TOKEN": TOKEN}) as server:
        yield server


@pytest.mark.parametrize("target", [SMALL, "/", "/metrics", "/v1/ops", "/nowhere", "/healthz/x"])
def test_the_token_guards_all_but_health(guarded, target):
    answer = guarded.get(target)
    assert answer.status == 401
    assert answer.headers["WWW-Authenticate"].startswith("Bearer")
    assert guarded.get(target, BEARER).status != 401
    assert guarded.get("/healthz").status == 200


@pytest.mark.parametrize(
    "given", ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}"]
)
def test_wrong_tokens(guarded, given):
    answer = guarded.post("/v1/tensor", bytes(MIB), {"Authorization": given})
    assert answer.status == 401
    assert TOKEN[:-1].encode() not in answer.body


def test_guarded_tensors_stay_out_of_shared_caches(guarded):
    answer = guarded.get(SMALL, {"Authorization": f"bearer  {TOKEN} "})
    assert answer.headers["Cache-Control"] == "private, max-age=86400"


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n", " {} \n\n"])
def test_a_token_file_as_editors_save_it_is_never_logged(tmp_path, saved):
    (tmp_path / "token").write_text(saved.format(TOKEN))
    log = tmp_path / "log"
    with Server("--token-file", str(tmp_path / "token"), "--access-log", str(log)) as server:
        assert server.get(SMALL, BEARER).status == 200
        assert server.get(SMALL, {"Authorization": f"Bearer {TOKEN}x"}).status == 401
        assert TOKEN not in server.stderr()
    assert len(log.read_text().splitlines()) == 2
    assert TOKEN not in log.read_text()


def test_an_unusable_token_stops_the_start(tmp_path):
    file = tmp_path / "token"
    file.write_text(TOKEN, encoding="utf-16")
    assert "UTF-8" in complaint(run("serve", "--token-file", file))
    assert "not both" in complaint(run("serve", "--token-file", file, env={"SEEDBED_TOKEN": "a"}))
    assert "SEEDBED_TOKEN" in complaint(run("serve", env={"SEEDBED_TOKEN": ""}))
    assert TOKEN not in complaint(run("serve", env={"SEEDBED_TOKEN": f"{TOKEN} 2"}))
    assert TOKEN not in complaint(run("serve", f"--token={TOKEN}"))


def cors_headers(answer):
    return [name for name in answer.headers if name.startswith("Access-Control-")]


def test_cors_is_off_by_default(server):
    assert not cors_headers(server.get(SMALL, {"Origin": PAGE}))
    preflight = server.request("OPTIONS", "/v1/tensor", None, PREFLIGHT)
    assert (preflight.status, cors_headers(preflight)) == (405, [])


def test_a_preflight_needs_no_token(guarded):
    answer = guarded.request("OPTIONS", "/v1/tensor", None, PREFLIGHT)
    assert answer.status == 204
    assert answer.headers["Access-Control-Allow-Origin"] == PAGE
    assert "POST" in answer.headers["Access-Control-Allow-Methods"]
    allowed = answer.headers["Access-Control-Allow-Headers"].split(", ")
    assert {"Authorization", "Content-Type", "Range", "If-Match", "If-None-Match"} <= set(allowed)


def test_a_page_can_read_headers_and_refusals(guarded):
    answer = guarded.get(SMALL, {"Origin": PAGE, "Range": "bytes=0-3", **BEARER})
    exposed = answer.headers["Access-Control-Expose-Headers"].split(", ")
    assert {"ETag", "Content-Range", "Seedbed-Shape", "Seedbed-Dtype"} <= set(exposed)
    refusal = guarded.get(SMALL, {"Origin": PAGE})
    assert (refusal.status, refusal.headers["Access-Control-Allow-Origin"]) == (401, PAGE)


def test_a_page_can_read_every_header(guarded):
    answer = guarded.get(SMALL, {"Origin": PAGE, "Range": "bytes=0-3", **BEARER})
    assert answer.status == 206
    exposed = answer.headers["Access-Control-Expose-Headers"].split(", ")
    unexposed = set(answer.headers) - set(exposed) - set(cors_headers(answer))
    assert unexposed == {"Date", "Vary"}


@pytest.mark.parametrize("origin", [None, "null", PAGE + ".other.example", "http://app.example"])
def test_other_origins_get_nothing(guarded, origin):
    answer = guarded.get(SMALL, {**BEARER, **({"Origin": origin} if origin else {})})
    assert (cors_headers(answer), answer.headers["Vary"]) == ([], "Origin")


def test_any_origin():
    with Server("--cors-origins", "*") as server:
        answer = server.get(SMALL, {"Origin": PAGE})
    assert (answer.headers["Access-Control-Allow-Origin"], answer.headers["Vary"]) == ("*", None)
