"""/openapi.json, held to the server's tables and to its answers."""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema_rs
import numpy as np
import pytest
import schemathesis
from harness import BINARY, ROOT, Server, json_lines, request_fields
from outside import shell
from wire import npy

with Server() as describing:
    TEXT = describing.get("/openapi.json").body
DOCUMENT = json.loads(TEXT)
SCHEMAS = DOCUMENT["components"]["schemas"]
OPERATIONS = [
    (method.upper(), path)
    for path, item in DOCUMENT["paths"].items()
    for method in item
    if method != "parameters"
]
TRANSPORT_HEADERS = {"Date", "Connection", "Content-Length", "Content-Type"}
DAEMONS_STATUSES = {"414", "431"}  # libmicrohttpd words these itself
SMALL_LIMITS = """--max-response-bytes 64KiB --max-summary-bytes 64KiB --max-json-elements 4096
--max-replay-draws 1e5 --max-permutation-elements 1e4"""


def resolved(node):
    while "$ref" in node:
        path, node = node["$ref"], DOCUMENT
        for part in path.split("/")[1:]:
            node = node[part]
    return node


def validate(value, schema):
    jsonschema_rs.validate({**schema, "components": DOCUMENT["components"]}, value)


def keys_of(schema):
    """Those that it describes, which are the only ones that it allows."""
    keys = {*schema["properties"], *(it.strip("^$") for it in schema.get("patternProperties", []))}
    closed = schema.get("additionalProperties") is False
    assert closed or set(schema["propertyNames"]["enum"]) == keys
    return keys


def in_sources(pattern, *globs):
    files = [file for glob in globs for file in ROOT.glob(glob)]
    return {found for file in files for found in re.findall(pattern, file.read_text(), re.M)}


def check_described(method, target, answer, status):
    """Its status, type, body and every header are described, and no required header is missing."""
    assert answer.status == status, answer.body[:300]
    responses = DOCUMENT["paths"][urlsplit(target).path][method.lower()]["responses"]
    response = resolved(responses[str(status)])
    if method == "HEAD":
        return
    headers = {name: resolved(header) for name, header in response.get("headers", {}).items()}
    sent = set(answer.headers) - TRANSPORT_HEADERS
    assert {name for name in headers if headers[name].get("required")} <= sent <= set(headers)
    for name in sent:
        schema, value = headers[name]["schema"], answer.headers[name]
        validate(int(value) if schema.get("type") == "integer" else value, schema)
    if status != 304 and str(status) not in DAEMONS_STATUSES:
        content_type = answer.headers.get_content_type()
        content = response["content"][content_type]
        if content_type.endswith("json"):
            validate(answer.json(), content["schema"])


def example_calls(method, path):
    operation = DOCUMENT["paths"][path][method.lower()]
    if method == "POST":
        content = resolved(operation["requestBody"])["content"]["application/json"]
        bodies = [resolved(example)["value"] for example in content["examples"].values()]
        for body in bodies:
            validate(body, content["schema"])
        return [(path, body) for body in bodies]
    listed = operation.get("parameters", []) + DOCUMENT["paths"][path].get("parameters", [])
    pairs = [f"{it['name']}={it['example']}" for it in map(resolved, listed) if "example" in it]
    return [(f"{path}?{'&'.join(pairs)}" if pairs else path, None)]


def test_is_served_and_is_openapi(server):
    assert server.get("/openapi.json").body == TEXT
    schemathesis.openapi.from_dict(DOCUMENT).validate()
    version = subprocess.check_output([BINARY, "--version"], text=True).split()[-1]
    assert DOCUMENT["info"]["version"] == version


def test_has_every_route_and_method(server):
    routes = in_sources(r'^    \{"(/.*?)", ', "api/api.c", "server/cli/serve_parts.c")
    routes |= in_sources(r'^#define SB_\w+_PATH "(/.*)"', "server/**/*.h")
    assert set(DOCUMENT["paths"]) == routes
    for route in routes:
        allowed = server.request("DELETE", route).headers["Allow"].split(", ")
        assert sorted(allowed) == sorted(method for method, path in OPERATIONS if path == route)


def test_has_every_name_of_the_tables(server):
    offer, engines = server.get("/v1/ops").json(), server.get("/v1/engines").json()["engines"]
    dtypes = offer["dtypes"] + offer["blocks"]
    for schema, rows in [("Op", offer["ops"]), ("Dtype", dtypes), ("Engine", engines)]:
        assert sorted(SCHEMAS[f"{schema}Name"]["enum"]) == sorted(row["name"] for row in rows)
    assert SCHEMAS["FormatName"]["enum"] == offer["formats"]
    attrs = [attr for op in offer["ops"] for attr in op["attrs"]]
    attr_names = {name for attr in attrs for name in [attr["name"], *attr["aliases"]]}
    assert set(SCHEMAS["Attrs"]["properties"]) == attr_names
    fields = set(request_fields())
    assert keys_of(SCHEMAS["TensorRequest"]) == fields
    for path in ("/v1/tensor", "/v1/infer", "/v1/summary"):
        item = DOCUMENT["paths"][path]
        for method in ("get", "head", "post"):
            listed = map(resolved, item["parameters"] + item[method]["parameters"])
            names = {parameter["name"] for parameter in listed if parameter["in"] == "query"}
            assert names == fields - {"attrs"} | attr_names


@pytest.mark.parametrize(
    ("schema", "target", "body"),
    [
        (SCHEMAS["Like"], "/v1/infer", {"like": {"?": 0}}),
        (SCHEMAS["EarlierDraw"], "/v1/infer", {"after": [{"?": 0}]}),
        (SCHEMAS["KeyStep"], "/v1/infer", {"key_path": [{"?": 0}]}),
        (SCHEMAS["Geometry"], "/v1/infer", {"device": {"?": 0}}),
        (SCHEMAS["Patch"], "/v1/infer", {"patches": [{"?": 0}]}),
        (SCHEMAS["Where"], "/v1/infer", {"patches": [{"where": {"?": 0}}]}),
        (SCHEMAS["Lengths"], "/v1/infer", {"patches": [{"where": {"beyond": {"?": 0}}}]}),
        (SCHEMAS["BundleRequest"], "/v1/bundle", {"?": 0}),
        (SCHEMAS["BundleRule"], "/v1/bundle", {"tensors": {}, "rules": [{"?": 0}]}),
        (SCHEMAS["When"], "/v1/bundle", {"tensors": {}, "rules": [{"when": {"?": 0}}]}),
        (SCHEMAS["BundleTensor"], "/v1/bundle", {"tensors": {"w": {"?": 0}}}),
        (SCHEMAS["BundleDraw"], "/v1/bundle", {"engine": "torch", "draws": [{"?": 0}]}),
    ],
)
def test_has_the_inner_fields_that_a_refusal_lists(server, schema, target, body):
    allowed = server.refusal(target, **body)["detail"].split("Allowed: ")[1].split(", ")
    attrs = set(SCHEMAS["Attrs"]["properties"]) if "attrs" in allowed else set()
    assert keys_of(schema) - attrs == set(allowed) - {"and the op's attributes"}


def test_has_nothing_that_generators_of_clients_trip_on():
    """`make openapi-client` runs a real one."""

    def check_no_cycle(name, way):
        assert name not in way
        for target in set(re.findall(r"schemas/(\w+)", json.dumps(SCHEMAS[name]))):
            check_no_cycle(target, [*way, name])

    for name in SCHEMAS:
        check_no_cycle(name, [])
        properties = SCHEMAS[name].get("properties", {})
        assert "cast" not in properties
        assert "attrs" not in properties or "additionalProperties" not in SCHEMAS[name]
    assert all("schema" in it for it in DOCUMENT["components"]["parameters"].values())


def test_has_every_status_and_header():
    responses = DOCUMENT["components"]["responses"]
    statuses = in_sources(r'^ +\{(\d{3}), "', "api/reply/problem.c") | DAEMONS_STATUSES
    assert {name for name in responses if name.isdigit()} == statuses
    sent = in_sources(
        r'sb_reply_(?:fixed_|copied_)?header\([^,()]+,\s+"([\w-]+)"', "api/**/*.c", "server/**/*.c"
    )
    assert len(sent) > 10
    for name in sent - TRANSPORT_HEADERS:
        assert name.startswith("Access-Control-") or f'"{name}":'.encode() in TEXT


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_examples_are_answered_as_described(server, method, path):
    for target, body in example_calls(method, path):
        answer = server.request(method, target, body)
        check_described(method, target, answer, 200)
        if etag := answer.headers["ETag"]:
            for status, headers in [
                (304, {"If-None-Match": etag}),
                (206, {"Range": "bytes=1-", "If-Range": etag}),
                (412, {"If-Match": '"other"'}),
                (416, {"Range": "bytes=99999-"}),
            ]:
                answer = server.request(method, target, body, headers)
                is_ignored = method == "HEAD" and "Range" in headers
                check_described(method, target, answer, 200 if is_ignored else status)


def test_examples_of_answers_are_real(server):
    def example(name, content_type):
        return DOCUMENT["components"]["responses"][name]["content"][content_type]["example"]

    # Schemathesis tries this answer's dtype with the example of op, so the two must fit.
    op = DOCUMENT["components"]["parameters"]["op"]["example"]
    tensor = server.get(f"/v1/tensor?op={op}&shape=2&format=json").json()
    assert tensor == example("Tensor", "application/json")
    problem = server.refusal(op="normal", shape=2, attrs={"std": -1})
    assert problem == example("422", "application/problem+json")


def test_upload_is_answered_as_described(server):
    for path in ("/v1/tensor", "/v1/infer", "/v1/summary"):
        answer = server.post(f"{path}?op=bernoulli", npy(np.full(3, 0.5)))
        check_described("POST", path, answer, 200)


def test_guards_answer_as_described():
    token = {"Authorization": "Bearer sesame"}
    with Server("--max-json-body-bytes", "20", env={"SEEDBED_TOKEN": "sesame"}) as guarded:
        for method, path in OPERATIONS:
            is_open = DOCUMENT["paths"][path][method.lower()].get("security") == []
            for headers in ({}, {"Accept": "text/html"}):
                answer = guarded.request(method, path, None, headers)
                check_described(method, path, answer, 200 if is_open else 401)
            twice = {"Range": "bytes=0-", "range": "bytes=0-"}
            answer = guarded.request(method, path, None, token | twice)
            check_described(method, path, answer, 400)
            long = "a" * 40000
            check_described(method, path, guarded.request(method, f"{path}?{long}"), 414)
            check_described(method, path, guarded.request(method, path, None, {"X": long}), 431)
            if method == "POST":
                check_described(method, path, guarded.post(path, bytes(21), token), 413)


def test_overload_is_answered_as_described():
    with Server("--max-connections", "1") as full, closing(full.connect()) as holder:
        holder.request("HEAD", "/v1/ops")
        assert holder.getresponse().status == 200
        for method, path in OPERATIONS:
            status = 200 if path == "/healthz" else 503
            check_described(method, path, full.request(method, path), status)


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "phases", ["examples,fuzzing", pytest.param("examples,coverage", marks=pytest.mark.long)]
)
def test_schemathesis_finds_nothing(tmp_path, phases):
    here = Path(__file__).parent
    log = tmp_path / "access.log"
    with Server(*SMALL_LIMITS.split(), "--access-log", str(log)) as server:
        shell(
            f'"{sys.executable}" -m schemathesis.cli --config-file "{here}/schemathesis.toml" '
            f"run --phases {phases} {server.url}/openapi.json",
            tmp_path,
            PYTHONPATH=here,
        )
    calls = json_lines(log)
    assert {(call["method"], call["path"]) for call in calls if call["status"] == 200} == set(
        OPERATIONS
    )
