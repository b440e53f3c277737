"""The package's own functions, in a process that has threads, signals and children."""

import inspect
import sys
import textwrap
import threading

import pytest
import seedbed
from harness import ROOT
from outside import shell
from python_sources import CLIENT, NATIVE, in_process
from seedbed import SeedbedError, _default
from seedbed._request import array_request

pytestmark = pytest.mark.plain_build


@pytest.fixture
def run(tmp_path):
    def run_program(program, native=True, **variables):
        (tmp_path / "main.py").write_text("import seedbed\n" + textwrap.dedent(program))
        path = f"{CLIENT}:{NATIVE}" if native else CLIENT
        return shell(
            f"timeout 100 {sys.executable} main.py", tmp_path, PYTHONPATH=path, **variables
        )

    return run_program


def test_without_the_library_the_functions_ask_a_server(run, server):
    program = """
        import sys
        print(seedbed.tensor("bits", 1, seed=0), seedbed.infer("bits", 1)["bytes"], end=" ")
        print(seedbed.bundle({"op": "bits", "tensors": {"w": {"shape": 2}}})["w"].size, end=" ")
        print(seedbed.summary("bits", 1)["shape"], "seedbed_native" in sys.modules)"""
    expected = f"[{0x6627E8D5}] 4 2 [1]"
    assert run(program, native=False, SEEDBED_URL=server.url) == f"{expected} False\n"
    assert run(program, SEEDBED_URL="unix:absent") == f"{expected} True\n"


def test_other_threads_run_during_a_call():
    """With so long a switch interval, the other thread runs only if the call gives the GIL up."""
    opened = in_process()._open(array_request({"op": "bits", "shape": 1 << 20, "seed": 0}))
    ran, gate = [], threading.Lock()
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        for _ in range(5000):
            if not ran:
                opened.whole()
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_ctrl_c_ends_each_kind_of_long_work(run):
    program = """
        import os, signal
        seedbed.configure(max_replay_draws=2**62, max_summary_bytes=2**62)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        generator = seedbed.Generator("numpy", 1)
        for work in (
            lambda: seedbed.summary("normal", 2**50),
            lambda: seedbed.tensor("normal", 2**50, engine="numpy", seed=0, slice=-1),
            lambda: generator.tensor("normal", 2**50, slice=0),
            lambda: seedbed.bundle({"op": "log_normal", "tensors": {"w": {"shape": 2**34}}}, "big"),
        ):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.03)
                work()
            except KeyboardInterrupt:
                print("stopped")
        assert generator.tensor("normal", 1) == seedbed.tensor("normal", 1, engine="numpy", seed=1)
        assert os.listdir() == ["main.py"]"""
    assert run(program) == "stopped\n" * 4


def test_threads_and_forked_children(run):
    program = """
        import hashlib, multiprocessing, pickle
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

        def digest(seed):
            return hashlib.sha256(seedbed.tensor("normal", 300_000, seed=seed)).digest()

        seedbed.configure(threads=2)
        expected = list(map(digest, range(8)))
        forked = ProcessPoolExecutor(2, multiprocessing.get_context("fork"))
        assert list(forked.map(digest, range(8))) == expected
        threads = ThreadPoolExecutor(4)
        assert list(threads.map(digest, range(8))) == expected

        generator = seedbed.Generator("torch", 1)
        drawn = threads.map(lambda _: generator.tensor("uniform", ()).item(), range(200))
        assert sorted(drawn) == sorted(seedbed.tensor("uniform", 200, engine="torch", seed=1))
        copied = pickle.loads(pickle.dumps(generator))
        assert copied.tensor("normal", 1) == generator.tensor("normal", 1)
        print("alike")"""
    assert run(program, OMP_WAIT_POLICY="passive") == "alike\n"


def test_a_child_forked_during_another_threads_draw_goes_on_from_before_it(run):
    program = """
        import os, signal, threading
        generator = seedbed.Generator("torch", 1, offset=1)
        drawing, forked = threading.Event(), threading.Event()

        class SlowShape:
            def as_list(self):
                drawing.set()
                forked.wait()
                return [5]

        threading.Thread(target=generator.tensor, args=("uniform", SlowShape())).start()
        drawing.wait()
        if child := os.fork():
            forked.set()
            os.waitpid(child, 0)
        signal.alarm(20)
        stream = seedbed.tensor("uniform", 9, engine="torch", seed=1).tolist()
        print(stream.index(generator.tensor("uniform", ())), flush=True)
        os._exit(0)"""
    assert run(program, PYTHONWARNINGS="ignore").split() == ["1", "6"]


def test_settings():
    source = in_process()
    source.configure("max_response_bytes", 8)
    with pytest.raises(SeedbedError, match="max-response-bytes"):
        source.tensor("bits", 3, seed=0)
    with pytest.raises(ValueError, match="threads"):
        source.configure("thread", 1)
    with pytest.raises(ValueError, match="from 0"):
        source.configure("threads", -1)


def test_the_two_packages_need_each_other_in_one_version(monkeypatch):
    project = (ROOT / "api/clients/python/pyproject.toml").read_text()
    assert f'version = "{_default.VERSION}"' in project
    assert "seedbed-native" not in project  # pip would take a registry's package of that name
    monkeypatch.syspath_prepend(NATIVE)
    assert _default.in_process.__wrapped__()
    monkeypatch.setattr("seedbed_native.library.VERSION", "9.9.9")
    with pytest.raises(ImportError, match=r"needs seedbed-native .*found 9\.9\.9"):
        _default.in_process.__wrapped__()


@pytest.mark.parametrize("name", ["tensor", "infer", "summary", "bundle", "imitate", "find"])
def test_the_packages_functions_take_what_a_clients_methods_do(name):
    _self, *names = inspect.signature(getattr(seedbed.Client, name)).parameters
    assert list(inspect.signature(getattr(seedbed, name)).parameters) == names
