"""The sketches of `seedbed_expect`, in one file beside each file of tests."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest

from ._files import replacing
from ._sketch import as_numpy, compare, sketch

# By the array's dtype, where a test gives no rtol. They are those of torch.testing.
USUAL_RTOL = {"float64": 1e-7, "float32": 1.3e-6, "float16": 1e-3, "bfloat16": 1.6e-2}
USUAL_RTOL |= {"complex128": USUAL_RTOL["float64"], "complex64": USUAL_RTOL["float32"]}

Sketches = dict[str, dict[str, str]]


def read(path: Path) -> Sketches:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except ValueError as fault:
        raise ValueError(f"{path} is no file of sketches, perhaps after a merge: {fault}") from None


class Expectations:
    """Those of one test. `made` has what --seedbed-update is to store."""

    def __init__(self, path: Path, test: str, updates: bool) -> None:
        self.path, self.test, self.updates = path, test, updates
        self.made: dict[str, str] = {}

    def __call__(self, name: str, array: Any, *, rtol: float | None = None) -> None:
        __tracebackhide__ = True
        if not isinstance(name, str) or name in self.made:
            raise ValueError(f"each output of a test needs a name of its own; got {name!r}")
        values = as_numpy(array)
        allowed = USUAL_RTOL.get(values.dtype.name, 0.0) if rtol is None else rtol
        if not 0 <= allowed < float("inf"):
            raise ValueError(f"rtol must be a finite number from 0 up; got {rtol}")
        self.made[name] = sketch(values)
        if self.updates:
            return
        stored = read(self.path).get(self.test, {}).get(name)
        if stored is None:
            pytest.fail(f"{self.path.name} has no sketch of {name!r}; --seedbed-update writes it")
        error, inexact = compare(self.made[name], stored)
        if inexact:
            pytest.fail(f"{name!r} is not as in {self.path.name}: {inexact} differ")
        if error > allowed:
            pytest.fail(f"{name!r} has a relative error of about {error:.2g}; rtol is {allowed:g}")


class Updates:
    """A plugin for the main process. Workers send their sketches with their reports, so that only
    one process writes a file."""

    def __init__(self) -> None:
        self._files: defaultdict[str, Sketches] = defaultdict(dict)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if sent := getattr(report, "seedbed_sketches", None):
            path, test, made = sent
            self._files[path][test] = made

    def pytest_sessionfinish(self) -> None:
        for name, tests in self._files.items():
            merged = {test: made for test, made in (read(Path(name)) | tests).items() if made}
            with replacing(Path(name)) as file:
                file.write(f"{json.dumps(merged, indent=1, sort_keys=True)}\n".encode())
