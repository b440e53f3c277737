"""The manual's commands run, its tables are current, and its links lead somewhere."""

import json
import re
import subprocess

import engine_table
import numpy as np
import pytest
import safetensors
from harness import ROOT

pytestmark = pytest.mark.plain_build

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_curl_blocks(server, page, folder):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    script = "\n".join(block for block in blocks if "curl" in block)
    script = script.replace("localhost:8080", f"127.0.0.1:{server.port}")
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, text=True)


def test_the_readme_shows_what_its_command_prints(server, tmp_path):
    printed = run_curl_blocks(server, "README.md", tmp_path)
    assert printed.strip() in (ROOT / "README.md").read_text()
    assert len(json.loads(printed)["data"]) == 4
    assert np.load(tmp_path / "x.npy").shape == (1024, 1024)


def test_the_recipes(server, tmp_path):
    def entries(name):
        return dict(safetensors.deserialize((tmp_path / f"{name}.safetensors").read_bytes()))

    assert run_curl_blocks(server, "docs/recipes.md", tmp_path) == "same\n"
    both = server.tensor(engine="torch", seed=42, op="normal", shape=[2, 4, 64, 64])
    assert (tmp_path / "noise.f32").read_bytes() == both[1].tobytes()
    whole = server.tensor(
        op="normal", attrs={"std": 0.02}, dtype="bf16", shape=[1024, 4096], seed=1, name="w"
    )
    assert entries("shard3")["w"]["data"] == whole[:, 3072:].tobytes()
    model, imitation = (
        {k: v["shape"] for k, v in entries(n).items()} for n in ("model", "imitation")
    )
    assert model == imitation != {}


def test_the_engine_table_is_current(server):
    assert engine_table.PAGE.read_text() == engine_table.render(server), "run `make engine-table`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall(r"^#+ (.*)", (page.parent / path if path else page).read_text(), re.M)
        assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings]
