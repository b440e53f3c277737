"""The manual's commands run, its tables are current, and its links lead somewhere."""

import json
import re

import engine_table
import numpy as np
import pytest
from harness import BINARY, ROOT
from outside import shell
from safetensors.numpy import load_file, save_file

pytestmark = pytest.mark.plain_build

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_readmes_three_jobs(server, tmp_path):
    readme = (ROOT / "README.md").read_text()
    jobs = "\n".join(re.findall(r"```sh\n(.*?)```", readme, re.S)[1:])
    model = {"fc.weight": np.zeros((8, 4), "f4"), "fc.bias": np.zeros(8, "f4")}
    save_file(model, tmp_path / "model.safetensors")
    (tmp_path / "build").symlink_to(BINARY.parent)
    printed = shell(jobs.replace("localhost:8080", f"127.0.0.1:{server.port}"), tmp_path)
    assert json.loads(printed)["shape"] == [2]
    assert printed.strip() in readme
    assert np.isnan(np.load(tmp_path / "x.npy")).any()
    imitation = load_file(tmp_path / "random.safetensors")
    assert {k: v.shape for k, v in imitation.items()} == {k: v.shape for k, v in model.items()}
    assert imitation["fc.weight"].std() > 0


def test_the_engine_table_is_current(server):
    assert engine_table.PAGE.read_text() == engine_table.render(server), "run `make engine-table`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().replace("`", ""), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
