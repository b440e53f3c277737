"""The examples of the engines' pages hold."""

import json
import random
import re

import numpy as np
import pytest
from harness import ROOT

pytestmark = pytest.mark.plain_build


def examples(page, language):
    text = (ROOT / "docs" / "engines" / f"{page}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize(("page", "result"), [("numpy", "x"), ("python", "dice")])
def test_the_request_equals_the_python_above_it(server, page, result):
    (code,), (request,) = examples(page, "python"), examples(page, "json")
    names = {"np": np, "random": random.Random()}
    exec(code, names)
    np.testing.assert_allclose(server.tensor(**json.loads(request)), names[result], rtol=1e-14)


@pytest.mark.parametrize("page", ["mindspore", "onnxruntime", "paddle", "tensorflow"])
def test_the_other_requests_are_accepted(server, page):
    (request,) = examples(page, "json")
    assert server.tensor(**json.loads(request)).size == 6
