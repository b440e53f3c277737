"""The page at /, in headless Chromium, behind a path prefix. PAGE_SHOTS names a folder for
screenshots."""

import hashlib
import io
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, Server
from outside import shell
from relay import Relay
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = pytest.mark.plain_build


class Page:
    def __init__(self, browser, url, width=1280):
        self.browser = browser
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 500}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get(url)
        self.settle()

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

    def options(self, name):
        return self.run(f"return [...document.getElementById('{name}').options].map(o => o.value)")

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
            body = self.browser.find_element("tag name", "html").size
            size = {**body, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            self.browser.save_screenshot(Path(folder) / f"{name}.png")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-gpu",
        "no-proxy-server",
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--hide-scrollbars")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver")) as running:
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
    return Page(browser, relay.url)


def test_draws_the_servers_tensor(page, server):
    page.fill(shape="48x64", std="0.02")
    x = server.tensor(op="normal", shape=[48, 64], seed=42, attrs={"std": 0.02})
    assert page["description"].text == "float32 [48, 64], 12.1 KiB"
    assert page["sha256"].text == hashlib.sha256(x).hexdigest()
    assert np.array_equal(np.array(page["values"].text.split()[:5], np.float32), x[0, :5])
    heights = np.array(re.findall(r"v(.*?)h", page["bars"].get_attribute("d")), float)
    counts = np.histogram(x.astype(float), 64)[0]
    assert np.allclose(heights / heights.min(), counts / counts.max())
    pixels = page.run(
        "return [...document.querySelector('canvas').getContext('2d').getImageData(0, 0, 64, 48)"
        ".data]"
    )
    greens = np.reshape(pixels, (-1, 4))[:, 1]
    assert np.all(np.diff(greens[np.argsort(x, axis=None)]) >= 0)
    assert np.ptp(greens) > 200
    page.shoot("desktop")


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
    const program = at("result").hidden ? at("request").innerText : at("python").textContent;
    seen.push([engine, op, offered("dtype"), program]);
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
    page.browser.set_script_timeout(120)
    seen = page.run(TOUR)
    assert {(engine, op): dtypes for engine, op, dtypes, _ in seen} == offers
    for *_, program in seen:
        assert program.startswith("import ")
        assert "undefined" not in program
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
    (tmp_path / "main.py").write_text(f"{page['python'].text}\nprint(x.tobytes().hex())")
    printed = shell(f"{sys.executable} main.py", tmp_path, PYTHONPATH=ROOT / "api/clients/python")
    assert bytes.fromhex(printed) == np.load(io.BytesIO(file)).tobytes()
    assert page["sha256"].text == hashlib.sha256(bytes.fromhex(printed)).hexdigest()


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
    assert "float(-3)" in page["python"].text
    page.fill(engine="numpy")
    assert f"({2**64 - 3})" in page["python"].text


def test_tensors_with_little_to_draw(page):
    page.fill(shape="[]", dtype="bfloat16")
    assert page["description"].text.startswith("bfloat16 []")
    assert page["plots"].is_displayed()
    page.fill(shape="0, 3")
    assert "no finite values" in page["scope"].text
    assert not page["plots"].is_displayed()
    page.fill(engine="torch", op="permutation", shape="1e8")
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


def test_keyboard_alone(page):
    def press(*keys):
        ActionChains(page.browser).send_keys(*keys).perform()
        return page.browser.switch_to.active_element.accessible_name

    assert [press(Keys.TAB) for _ in range(3)] == ["OpenAPI", "engine", "op"]
    assert press(Keys.UP, Keys.TAB, "0.5") == "low"
    page.settle()
    assert [press(Keys.TAB) for _ in range(9)] == [
        *["high", "shape", "dtype", "seed", "seed2", "slice", "format"],
        *["Download", "Copy the curl command"],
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
    page.shoot("phone")
    page.fill(std="9" * 50 + "x")
    assert page.run("return document.documentElement.scrollWidth") == 360
    page.shoot("phone-error")


def test_asks_for_the_token(browser, server, tmp_path):
    with Server(env={"SEEDBED_TOKEN": "sesame"}) as guarded, Relay(guarded) as relay:
        assert guarded.get("/").json()["status"] == 401
        page = Page(browser, relay.url)
        assert relay.statuses() == [401] * len(relay.answers)
        assert "demands a token" in page["token-error"].text
        page.fill(token="sésame…")
        assert "not this server's token" in page["token-error"].text
        page.fill(token="sesame")
        expected = server.get("/v1/tensor?op=normal&shape=64,64&seed=42&format=npy").body
        assert page.download(tmp_path, "normal.npy") == expected
        assert "sesame" not in page["result"].text
        shell(f"rm normal.npy; {page['curl'].text}", tmp_path, SEEDBED_TOKEN="sesame")
        assert (tmp_path / "normal.npy").read_bytes() == expected
    page.fill(seed="1")
    assert page.errors() == {"problem": "The server cannot be reached."}
