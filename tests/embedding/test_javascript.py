"""The package for npm, unpacked as npm would, in Node and in Chromium. No seedbed server takes
part but to say what is right."""

import functools
import json
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from chromium import headless_chromium
from harness import BINARY
from outside import examples, shell
from replay import CASES, failures

pytestmark = pytest.mark.plain_build

MODULE = "node_modules/seedbed/seedbed.mjs"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    script = """mkdir -p node_modules/seedbed
        newest=$(ls -t "$dist"/*.tgz | head -n 1)
        tar -xzf "$newest" -C node_modules/seedbed --strip-components 1"""
    shell(script, folder, dist=BINARY.parent / "dist")
    return folder


@pytest.fixture
def evaluate(project):
    def run(expression):
        (project / "main.mjs").write_text(
            f"""import * as seedbed from "seedbed";
            const hex = (data) => Buffer.from(data.buffer).toString("hex");
            const plain = (_, v) => ArrayBuffer.isView(v) ? [v.constructor.name, hex(v)] : v;
            const refusal = (e) => [e instanceof seedbed.SeedbedError, e.field, e.message];
            console.log(JSON.stringify(await {expression}, plain));"""
        )
        return json.loads(shell("node main.mjs", project))

    return run


def test_frozen_and_recorded_cases(project):
    cases = CASES if "SEEDBED_DIST_TEST" in os.environ else CASES[5::7]
    assert failures(["node", Path(__file__).with_name("answer.mjs"), project / MODULE], cases) == []


def test_patches_of_rows_and_blocks_past_32_bits(evaluate, server):
    far = {"op": "uniform", "shape": [2, 2**32 + 9], "slice": ":,5:45", "seed": 3}
    wheres = [{"slice": ":,1:"}, {"p": 0.5, "block": [4]}, {"p": 0.5, "block": [2**32 + 7]}]
    requests = [{**far, "patches": [{"where": where, "value": 7}]} for where in wheres]
    found = evaluate(f"Promise.all({json.dumps(requests)}.map(seedbed.tensor))")
    for request, tensor in zip(requests, found, strict=True):
        assert tensor["data"][1] == server.post("/v1/tensor", request).body.hex()


def test_the_manuals_example(project, server):
    (project / "manual.mjs").write_text(*examples("clients.md", "JavaScript with no server", "js"))
    expected = server.tensor(engine="torch", op="normal", shape=[2, 3], seed=42)
    assert json.loads(shell("node manual.mjs", project)) == [[2, 3], expected.ravel().tolist()]


def test_each_dtype_has_its_array(evaluate, server):
    arrays = dict.fromkeys(["float16", "bfloat16"], "Uint16Array")
    arrays |= {"complex64": "Float32Array", "complex128": "Float64Array", "int4": "Int8Array"}
    arrays |= {"int64": "BigInt64Array", "uint64": "BigUint64Array"}
    for name in ["float32", "float64", "int8", "int16", "int32", "uint16", "uint32"]:
        arrays[name] = f"{name.title()}Array"
    arrays |= dict.fromkeys(
        ["uint8", "bool", "uint4", "float8_e5m2", "float4_e2m1fn"], "Uint8Array"
    )
    requests = [
        {
            "op": "uniform",
            "shape": [3, 5],
            "attrs": {"low": 0 if "uint" in name else -6, "high": 6},
            "cast": name,
        }
        for name in arrays
    ]
    for request in requests:
        request["op"] = "randint" if "int" in request["cast"] else "uniform"
        if request["cast"] == "float4_e2m1fn":
            request["dtype"] = request.pop("cast")
    found = evaluate(f"Promise.all({json.dumps(requests)}.map(seedbed.tensor))")
    for request, tensor in zip(requests, found, strict=True):
        name, body = (
            request.get("cast", request.get("dtype")),
            server.post("/v1/tensor", request).body,
        )
        if name in ("int4", "uint4", "float4_e2m1fn"):
            codes = [byte >> shift & 15 for byte in body for shift in (0, 4)][:15]
            body = bytes(code | 0xF0 if name == "int4" and code > 7 else code for code in codes)
        assert tensor == {"shape": [3, 5], "dtype": name, "data": [arrays[name], body.hex()]}


def test_every_way_to_write_a_request(evaluate, server):
    query = "op=normal&shape=2,3&seed=18446744073709551615"
    found = evaluate(
        f"""Promise.all([
            {{op: "normal", shape: Int32Array.of(2, 3), seed: 2n ** 64n - 1n, name: undefined}},
            new Map([["op", "normal"], ["shape", [2n, 3]], ["seed", "18446744073709551615"]]),
            '\\ufeff{{"op": "normal", "shape": [2, 3], "seed": 18446744073709551615}}\\r\\n',
            "{query}", new URLSearchParams("{query}"),
            new URL("http://localhost/v1/tensor?{query}&format=npy"),
        ].map(async (r) => [hex((await seedbed.tensor(r)).data), (await seedbed.infer(r)).seed]))"""
    )
    assert found == [[server.get(f"/v1/tensor?{query}").body.hex(), str(2**64 - 1)]] * 6


def test_numbers_that_json_would_change(evaluate):
    found = evaluate(
        """Promise.all([[-0, "f8"], [-Infinity, "f8"], [NaN, "f8"], [1e300, "f8"], [2 ** 60, "i8"]]
            .map(async ([value, kind]) => hex((await seedbed.tensor({op: "constant", shape: [],
                dtype: kind === "f8" ? "float64" : "int64", attrs: {value}})).data)))"""
    )
    expected = [*map(np.float64, [-0.0, -np.inf, np.nan, 1e300]), np.int64(2**60)]
    assert found == [value.tobytes().hex() for value in expected]


def test_infer_and_bundle(evaluate, server):
    request = {"op": "normal", "shape": [2**30, 2**5], "name": "é", "format": "npy"}
    assert (
        evaluate(f"seedbed.infer({json.dumps(request)})")
        == server.post("/v1/infer", request).json()
    )
    shapes = {"__proto__": [3], "é": [2, 2], "none": [0]}
    text = json.dumps({"op": "normal", "tensors": {n: {"shape": s} for n, s in shapes.items()}})
    assert evaluate(f"seedbed.bundle({json.dumps(text)})") == {
        name: {
            "shape": shape,
            "dtype": "float32",
            "data": [
                "Float32Array",
                server.post(
                    "/v1/tensor", {"op": "normal", "shape": shape, "name": name}
                ).body.hex(),
            ],
        }
        for name, shape in shapes.items()
    }


def test_refusals_name_their_cause(evaluate, server):
    wrong = {"op": "normal", "shape": 3, "attrs": {"std": -1}}
    found = evaluate(
        f"""Promise.all([seedbed.tensor({json.dumps(wrong)}), seedbed.infer({json.dumps(wrong)}),
            seedbed.tensor({{op: "normal", shape: 1, seed: 2 ** 60}}),
            seedbed.tensor({{op: "normal", tensors: {{w: {{shape: 1}}}}}}),
        ].map((answer) => answer.catch(refusal)))"""
    )
    problem = server.post("/v1/tensor", wrong).json()
    assert found[:2] == [[True, "attrs.std", problem["detail"]]] * 2
    assert found[2][:2] == [True, "seed"]
    assert "BigInt" in found[2][2]
    assert found[3][0]
    assert "bundle" in found[3][2]


def test_in_a_browser(project):
    cases = CASES[::41]
    files = functools.partial(SimpleHTTPRequestHandler, directory=project)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as host, headless_chromium() as browser:
        threading.Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        browser.get(f"http://127.0.0.1:{host.server_port}/")
        browser.set_script_timeout(120)
        digests, data = browser.execute_script(
            f"""const seedbed = await import("/{MODULE}");
            const digest = async (request) => [...new Uint8Array(
                await crypto.subtle.digest("SHA-256", (await seedbed.file(request)).bytes))];
            const tensor = await seedbed.tensor("engine=torch&op=normal&shape=1&seed=42");
            return [await Promise.all(arguments[0].map(digest)), [...tensor.data]];""",
            [json.dumps(case["request"]) for case in cases],
        )
        host.shutdown()
    assert [bytes(digest).hex() for digest in digests] == [case["sha256"] for case in cases]
    assert data == [pytest.approx(0.3366904, abs=1e-7)]  # as torch.randn(1) prints it
