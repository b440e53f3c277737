"""Rules that hold for every row of the engines' tables."""

import subprocess

import pytest
from harness import BINARY, ROOT

pytestmark = pytest.mark.plain_build


def rows_checked(rule):
    tool = BINARY.parent / "tests/kernels/tables"
    done = subprocess.run([tool, rule], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines())


def test_every_op_of_an_own_stream_follows_its_source_of_words():
    assert rows_checked("words") >= {"philox uniform", "philox offsets"}


def test_only_the_engine_names_the_generator_of_its_words():
    """This reaches the branches that no seed is known to take, such as bernoulli's ties."""
    folders = ["core/engines/philox", "core/plan", "core/fill"]
    naming = [
        (path.name, line.strip())
        for folder in folders
        for path in (ROOT / folder).iterdir()
        for line in path.read_text().splitlines()
        if any(f"sb_philox_{name}" in line for name in ("block", "words", "threads", "source"))
    ]
    assert naming == [("philox.c", ".words = &sb_philox_source,")]


def test_ranges_of_releases_never_overlap_and_each_engine_finds_its_rows():
    rows = rows_checked("releases")
    assert rows >= {"torch exponential", "torch-2.6 uniform", "jax normal", "jax-0.4 normal"}
    assert "torch-2.6 exponential" not in rows
