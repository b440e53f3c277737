"""The page at /, in headless Chromium, behind a path prefix. PAGE_SHOTS names a folder for
screenshots."""

import hashlib
import io
import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from chromium import headless_chromium
from harness import ROOT, Server
from outside import shell
from relay import Relay
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = pytest.mark.plain_build


class Page:
    def __init__(self, browser, url, width=1280):
        self.browser = browser
        self.width = width
        self.resize(900)
        browser.get("about:blank")  # so that a change after the "#" loads the page anew
        browser.get(url)
        self.settle()

    def resize(self, height):
        size = {"width": self.width, "height": height, "deviceScaleFactor": 1}
        size["mobile"] = self.width < 500
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def run(self, script):
        return self.browser.execute_script(script)

    def wait(self, condition):
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def settle(self):
        self.wait(lambda: self["result"].get_attribute("aria-busy") == "false")

    def fill(self, **values):
        for name, value in values.items():
            if self[name].tag_name == "select":
                Select(self[name]).select_by_value(value)
            else:
                self[name].send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, value, Keys.ENTER)
        self.settle()

    def write(self, request):
        """Pastes it as the JSON."""
        self["json"].send_keys(Keys.CONTROL, "a")
        text = request if isinstance(request, str) else json.dumps(request)
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        self.settle()

    def request(self):
        return json.loads(self["json"].get_attribute("value"))

    def open_example(self, title):
        link = self.browser.find_element("link text", title)
        link.click()
        self.wait(lambda: link.get_attribute("aria-current") == "true")
        self.settle()

    def table(self, name):
        rows = f"[...document.getElementById('{name}').rows]"
        return self.run(f"return {rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def pixels(self):
        image = "c.getContext('2d').getImageData(0, 0, c.width, c.height).data"
        return np.reshape(
            self.run(f"const c = document.querySelector('canvas'); return [...{image}]"), (-1, 4)
        )

    def bars(self):
        heights = np.array(re.findall(r"v(.*?)h", self["bars"].get_attribute("d")), float)
        return heights / heights.min()

    def errors(self):
        script = "return [...document.querySelectorAll('.error')].map(e => [e.id, e.innerText])"
        return {name: text for name, text in self.run(script) if text}

    def download(self, folder, name):
        behaviour = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self["download"].send_keys(Keys.ENTER)
        self.wait(lambda: [file.name for file in folder.iterdir()] == [name])
        return (folder / name).read_bytes()

    def shoot(self, name):
        if folder := os.environ.get("PAGE_SHOTS"):
            self.resize(self.browser.find_element("tag name", "html").size["height"])
            self.browser.save_screenshot(Path(folder) / f"{name}.png")
            self.resize(900)


@pytest.fixture(scope="module")
def browser():
    with headless_chromium() as running:
        yield running


@pytest.fixture
def relay(server, browser):
    with Relay(server) as running:
        yield running
    assert running.strays == []
    # A script's error, or anything that the page's policy blocked.
    assert [line for line in browser.get_log("browser") if line["source"] != "network"] == []


@pytest.fixture
def page(browser, relay):
    return Page(browser, f"{relay.url}#op=normal&shape=64,64&seed=42&format=npy")


def run_python(program, folder):
    (folder / "main.py").write_text(program)
    client = ROOT / "api/clients/python"
    return shell(f"{sys.executable} main.py", folder, PYTHONPATH=client).strip()


def test_draws_the_servers_tensor(page, server):
    page.fill(shape="48x64", std="0.02")
    x = server.tensor(op="normal", shape=[48, 64], seed=42, attrs={"std": 0.02})
    assert page["description"].text == "float32 [48, 64], 12.1 KiB"
    assert page["sha256"].text == hashlib.sha256(x).hexdigest()
    assert np.array_equal(
        np.array([row[1:] for row in page.table("elements")[1:]], np.float32), x[:6, :6]
    )
    counts = np.histogram(x.astype(float), 64)[0]
    assert np.allclose(page.bars(), counts / counts.max())
    greens = page.pixels()[:, 1]
    assert np.all(np.diff(greens[np.argsort(x, axis=None)]) >= 0)
    assert np.ptp(greens) > 200
    assert not page["log"].is_selected()


def test_opens_on_a_row_of_examples(browser, relay, server):
    page = Page(browser, relay.url)
    assert "torch.manual_seed(42)" in page["framework"].text
    for title, description, first_value in [
        ("torch.randn on a CPU", "float32 [64, 64]", "1.9269153"),
        ("torch.randn on an A100", "float32 [64, 64]", "0.1940188"),
        ("A causal mask", "float32 [32, 32]", "0.0"),
        ("Special values", "float16 [32, 32]", None),
        ("float4", "float4_e2m1fn [64, 64]", None),
    ]:
        page.open_example(title)
        assert page["description"].text.startswith(description)
        assert first_value in (None, page.table("elements")[1][1])
        raw = server.post("/v1/tensor", page.request() | {"format": "raw"}).body
        assert page["sha256"].text == hashlib.sha256(raw).hexdigest()
        assert page.errors() == {}
        page.shoot(title)
    browser.back()
    page.wait(lambda: page["description"].text.startswith("float16"))


def test_a_checkpoint(page, server, tmp_path):
    page.open_example("A small checkpoint")
    assert page.table("tensors")[2] == ["embed.weight", "BF16", "[1000, 64]", "125 KiB"]
    assert not page["plots"].is_displayed()
    page.shoot("checkpoint")
    request = page.request()
    request["rules"].append({"match": "it's $HOME", "op": "uniform", "optional": True})
    page.write(request)
    assert "s $HOME" in page["curl"].text
    expected, file = server.post("/v1/bundle", request).body, tmp_path / "model.safetensors"
    assert page.download(tmp_path, file.name) == expected
    shell(f"rm {file}; {page['curl'].text}", tmp_path)
    assert file.read_bytes() == expected
    file.unlink()
    run_python(page["python"].text, tmp_path)
    assert file.read_bytes() == expected


def test_a_gguf(page, server, tmp_path):
    page.open_example("A GGUF for llama.cpp")
    rows = page.table("tensors")[1:]
    assert len(rows) == 11
    assert ["token_embd.weight", "Q6_K", "[4096, 256]", "840 KiB"] in rows
    assert ["output_norm.weight", "F32", "[256]", "1 KiB"] in rows
    page.shoot("gguf")
    assert page.download(tmp_path, "model.gguf") == server.post("/v1/bundle", page.request()).body


def test_the_address_holds_the_request(page, browser):
    text = (
        '{"engine": "torch", "op": "randn", "size": [2, 3], "seed": 18446744073709551557, "name":'
        ' "7 & #é+", "slice": "1", "after": [{"op": "uniform", "shape": [9]}], "attrs": {"std": 2},'
        ' "format": "onnx"}'
    )
    page.write(text)
    assert [page[name].get_attribute("value") for name in ("op", "seed", "std")] == [
        *["normal", "18446744073709551557", "2"]
    ]
    assert not page["equal"].is_displayed()  # torch.randn alone would leave `after` out
    page.fill(mean="5")
    shown = page.request(), page["sha256"].text
    assert shown[0]["after"] == [{"op": "uniform", "shape": [9]}]
    shared = Page(browser, browser.current_url)
    assert (shared.request(), shared["sha256"].text) == shown
    assert "18446744073709551557" in shared["curl"].text


def test_shows_an_engines_own_defaults(page):
    page.fill(op="log_normal")
    assert page["std"].get_attribute("placeholder") == "2"
    page.fill(engine="numpy")
    assert page["std"].get_attribute("placeholder") == "1"
    assert "lognormal(0, 1, " in page["framework"].get_attribute("textContent").replace(".0", "")


def test_shows_only_the_attributes_that_the_engine_takes(page):
    for engine, is_taken in ("philox", False), ("numpy", True):
        page.fill(engine=engine, op="choice")
        assert [page[name].is_displayed() for name in ("n", "replace")] == [is_taken] * 2


def test_previews_a_tensor_whose_name_is_only_for_its_file(page, server):
    request = {"engine": "torch", "op": "normal", "shape": [3], "seed": 1}
    page.write(request | {"name": "w", "format": "safetensors"})
    assert page["sha256"].text == server.post("/v1/summary", request).json()["sha256"]
    assert "name=" not in page["python"].get_attribute("textContent")


def test_marks_what_is_not_finite(page):
    values = ["nan", "inf", "-inf", -1, 1]
    page.write({"op": "iota", "shape": [2, 3], "dtype": "float32", "values": values})
    assert page["legend"].text.splitlines() == ["2 NaN", "1 inf", "1 -inf"]
    assert page.table("elements")[1] == ["0", "nan", "inf", "-inf"]
    pixels = page.pixels()
    assert len(np.unique(pixels, axis=0)) == 5
    assert np.all(pixels[:, 3] == 255)


def test_heavy_tails_get_a_log_scale(page, server):
    page.fill(op="log_normal")
    x = server.tensor(op="log_normal", shape=[64, 64], seed=42).astype(float)
    for values in np.log2(x), x:
        assert page["log"].is_selected() == (values is not x)
        counts = np.histogram(values, 64)[0]
        assert np.allclose(page.bars(), counts / counts.max())
        page["log"].click()


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ({"dtype": "complex64", "attrs": {"value": -2}}, "-2.0+0.0j"),
        ({"op": "floats", "dtype": "complex64", "attrs": {"low": -2, "high": -2}}, "-2.0-2.0j"),
        ({"dtype": "uint64", "attrs": {"value": 2**64 - 1}}, str(2**64 - 1)),
        ({"dtype": "bool", "attrs": {"value": 1}}, "true"),
    ],
)
def test_values_keep_their_digits(page, fields, first):
    page.write({"op": "constant", "shape": [8], **fields})
    assert page.table("elements")[2] == ["6", first, first, "", "", "", ""]


# In one script, as a round trip to the browser per step would take many times longer.
TOUR = """
const at = (id) => document.getElementById(id), seen = [];
const offered = (id) => [...at(id).options].map((option) => option.value);
const choose = (id, value) => {
  at(id).value = value;
  at(id).dispatchEvent(new Event("change", { bubbles: true }));
};
for (const engine of offered("engine")) {
  choose("engine", engine);
  for (const op of offered("op")) {
    choose("op", op);
    while (at("result").ariaBusy === "true") await new Promise((wake) => setTimeout(wake, 5));
    const ids = [...document.querySelectorAll("[id]")].map(({ id }) => id);
    if (new Set(ids).size < ids.length) throw new Error(`an attribute of ${op} takes an id twice`);
    const programs = at("result").hidden ? [at("request").innerText]
      : [at("python").textContent, at("framework").textContent];
    seen.push([engine, op, offered("dtype"), programs]);
  }
}
return seen;
"""


def test_offers_what_each_engine_does(page, server):
    offers = {}
    for engine in server.get("/v1/engines").json()["engines"]:
        for row in engine["ops"]:
            offers.setdefault((engine["name"], row["op"]), []).extend(row["dtypes"])
    page.fill(shape="6")
    page.browser.set_script_timeout(600)
    seen = page.run(TOUR)
    assert {(engine, op): dtypes for engine, op, dtypes, _ in seen} == offers
    for engine, op, _, programs in seen:
        if (engine, op) == ("torch-2.6", "multinomial"):  # it refuses the default of one sample
            assert "MKL" in programs[0]
            continue
        assert programs[0].startswith("import seedbed"), (engine, op, programs)
        is_our_own = engine in ("philox", "ars")  # no framework has a call for these
        needs_x = op in ("multinomial", "categorical")  # a call is shown only without an input
        assert programs[1] or is_our_own or needs_x, (engine, op)
        for program in programs:
            assert not re.search("undefined|NaN|null|true|false", program), program
            compile(program, "page", "exec")


@pytest.mark.parametrize(
    "choices",
    [
        {"op": "truncated_normal", "low": "-inf", "seed": "-1", "seed2": "7", "slice": "3,-5:"},
        {"engine": "numpy", "op": "randint", "high": str(2**62 + 1), "seed": "-2", "slice": "1:"},
    ],
)
def test_curl_python_and_download_agree(page, choices, tmp_path):
    page.fill(**choices)
    name = f"{choices['op']}.npy"
    file = page.download(tmp_path, name)
    shell(f"rm {name}; {page['curl'].text}", tmp_path)
    assert (tmp_path / name).read_bytes() == file
    raw = np.load(io.BytesIO(file)).tobytes()
    for program in ["python", "framework"] if "engine" in choices else ["python"]:
        assert run_python(f"{page[program].text}\nprint(x.tobytes().hex())", tmp_path) == raw.hex()
    assert page["sha256"].text == hashlib.sha256(raw).hexdigest()


@pytest.mark.parametrize(
    ("choices", "corner"),
    [
        ({"shape": "1e5, 1e6"}, "0:256,0:256"),
        ({"shape": "1e11, 2"}, "0:32768,0:2"),
        ({"shape": "9, 9, 1e5, 1e4", "slice": "-1,2:,5"}, "8,2:9,5,0:9362"),
        ({"shape": str(2**60), "slice": "-70001:"}, f"{2**60 - 70001}:{2**60 - 4465}"),
        ({"engine": "numpy", "shape": "1e3, 1e8"}, "0:1,0:65536"),
    ],
)
def test_previews_only_a_corner_of_a_huge_tensor(page, relay, server, choices, corner):
    page.fill(**{"slice": "", **choices})
    assert f"[{corner}]" in page["scope"].text
    shape = [int(size) if size.isdigit() else size for size in choices["shape"].split(", ")]
    engine = choices.get("engine", "philox")
    x = server.tensor(op="normal", engine=engine, shape=shape, seed=42, slice=corner)
    assert page["sha256"].text == hashlib.sha256(x).hexdigest()
    assert max(len(answer.body) for answer in relay.answers) < 2 << 20


def test_seed_is_written_as_the_framework_takes_it(page):
    page.fill(engine="onnxruntime", seed="-3")
    assert "float(-3)" in page["framework"].text
    page.fill(engine="numpy")
    assert f"({2**64 - 3})" in page["framework"].text


def test_tensors_with_little_to_draw(page):
    page.fill(shape="[]", dtype="bfloat16")
    assert page["description"].text.startswith("bfloat16 []")
    assert page["plots"].is_displayed()
    page.fill(shape="0, 3")
    assert "empty" in page["scope"].text
    assert not page["plots"].is_displayed()
    page.fill(engine="torch", op="permutation", dtype="int64", shape="1e8")
    assert "whole tensor" in page["scope"].text


def test_errors_stand_at_their_field_as_text(page):
    markup = "<img src=x onerror=alert(1)>"
    for name, wrong, right in [("std", markup, ""), ("shape", "2, -1", "2"), ("slice", "9", "1")]:
        page.fill(**{name: wrong})
        assert list(page.errors()) == [f"{name}-error"]
        assert name != "std" or markup in page["std-error"].text
        assert page[name].get_attribute("aria-invalid") == "true"
        assert not page["result"].is_displayed()
        page.fill(**{name: right})
        assert page.errors() == {}
    assert page["result"].is_displayed()
    for text, cause in [
        ('{"op": "normal",}', "line 1, column"),
        ("[]", "object"),
        (
            '{"op": "normal", "shape": 2, "patches": [{"where": {"bnad": 1}, "value": 0}]}',
            "patches[0]",
        ),
        (json.dumps({"op": "normal", "tensors": {markup: {}}}), markup),
    ]:
        page.write(text)
        assert list(page.errors()) == ["json-error"]
        assert cause in page["json-error"].text


def test_keyboard_alone(page):
    def press(*keys):
        ActionChains(page.browser).send_keys(*keys).perform()
        return page.browser.switch_to.active_element.accessible_name

    stops = [press(Keys.TAB) for _ in range(11)]
    assert stops[:2] == ["OpenAPI", "torch.randn on a CPU"]
    assert stops[-3:] == ["Find the request behind some numbers", "engine", "op"]
    assert press(Keys.UP, Keys.TAB, "0.5") == "low"
    page.settle()
    assert [press(Keys.TAB) for _ in range(12)] == [
        *["high", "shape", "dtype", "seed", "seed2", "slice", "format"],
        *["the whole request, as JSON", "Download", "log scale", "Values", "Copy the curl command"],
    ]
    command = page["curl"].text
    assert "op=uniform" in command
    assert "low=0.5" in command
    press(Keys.ENTER)
    page["slice"].send_keys(Keys.CONTROL, "v")
    assert page["slice"].get_attribute("value") == command


def test_fits_a_phone(browser, relay):
    page = Page(browser, relay.url, width=360)
    page.fill(engine="onnxruntime", shape="1e4, 1e3")
    assert page.run("return document.documentElement.scrollWidth") == 360
    blocks = "[...document.querySelectorAll('pre')]"
    assert page.run(f"return {blocks}.every(block => block.scrollWidth <= block.clientWidth)")
    page.shoot("phone")
    page.fill(std="9" * 50 + "x")
    assert page.run("return document.documentElement.scrollWidth") == 360
    page.shoot("phone-error")
    for title in "Special values", "A small checkpoint", "A GGUF for llama.cpp":
        page.open_example(title)
        assert page["result"].location["y"] - page.run("return scrollY") < 300
        assert page.run("return document.documentElement.scrollWidth") == 360
        page.shoot(f"phone {title}")


def test_asks_for_the_token(browser, server, tmp_path):
    with Server(env={"SEEDBED_TOKEN": "sesame"}) as guarded, Relay(guarded) as relay:
        assert guarded.get("/").json()["status"] == 401
        page = Page(browser, f"{relay.url}#op=normal&shape=64,64&seed=42&format=npy")
        assert relay.statuses() == [401] * len(relay.answers)
        assert "demands a token" in page["token-error"].text
        page.fill(token="sésame…")
        assert "not this server's token" in page["token-error"].text
        page.fill(token="sesame")
        expected = server.get("/v1/tensor?op=normal&shape=64,64&seed=42&format=npy").body
        assert page.download(tmp_path, "normal.npy") == expected
        assert "sesame" not in page["result"].text + browser.current_url
        shell(f"rm normal.npy; {page['curl'].text}", tmp_path, SEEDBED_TOKEN="sesame")
        assert (tmp_path / "normal.npy").read_bytes() == expected
    page.fill(seed="1")
    assert page.errors() == {"problem": "The server cannot be reached."}
