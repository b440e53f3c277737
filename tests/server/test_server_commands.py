"""Commands, flags and start-up."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Server
from wire import closed_port, complaint, metrics, process_status, run, wait_until


def test_help_and_version():
    assert re.fullmatch(r"seedbed \d+\.\d+\.\d+\n", run("--version").stdout)
    shown = run("--help")
    assert shown.returncode == 0
    assert all(f"\n  {command} " in shown.stdout for command in ("serve", "health"))
    assert run().returncode == 2
    assert "serve" in complaint(run("sreve"))


def test_the_manual_lists_every_flag_with_its_default():
    rows = (ROOT / "docs" / "operations.md").read_text().splitlines()
    flags = re.findall(r"^  (--[a-z-]+) .*?(?:\[(\S+)\])?$", run("serve", "--help").stdout, re.M)
    assert len(flags) > 20
    for flag, default in flags:
        row = next(row for row in rows if row.startswith(f"| `{flag}`"))
        assert default in row.split("|")[2].replace(" ", ""), flag


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--prot", "1"], "no flag --prot"),
        (["--port"], "--port needs a value"),
        (["--host", "--port", "0"], "--host needs a value"),
        (["--port=70000"], "from 0 to 65535"),
        (["--port", "80\n80"], r'"80\u000A80"'),
        (["--threads", "0"], "from 1 to 1024"),
        (["--threads", "1.5"], "whole number"),
        (["--max-streams", "-1"], '"-1"'),
        (["--max-response-bytes", "4 parsecs"], "--max-response-bytes"),
        (["--max-response-bytes", "1e30"], "--max-response-bytes"),
        (["--max-response-bytes", "1,000"], "--max-response-bytes"),
        (["--stall-timeout", "nan"], "a time"),
        (["--isa", "mmx"], "portable"),
        (["--host", "example.invalid"], "IPv4 or IPv6"),
        (["--cors-origins", "example.com"], "https://"),
        (["--cors-origins", "http://a.example/page"], "https://"),
        (["--cors-origins=http://a", "--cors-origins=http://b"], "commas"),
        (["--token-file", "/nonexistent"], "No such file"),
        (["--token-file", "/dev/null"], "1 to 4096"),
        (["--access-log", "/nonexistent/log"], "No such file"),
        (["--unix-socket", "a" * 108], "at most 107 bytes"),
        (["--unix-socket", "/nonexistent/socket"], "No such file"),
        (["8080"], 'unexpected "8080"'),
    ],
)
def test_a_bad_flag_gives_one_line(arguments, cause):
    assert cause in complaint(run("serve", *arguments))


def test_a_bad_variable_is_named():
    assert "SEEDBED_MAX_STREAMS" in complaint(run("serve", env={"SEEDBED_MAX_STREAMS": "many"}))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("4MiB", 4 << 20),
        ("4 mib", 4 << 20),
        ("4Mi", 4 << 20),
        ("4M", 4 << 20),
        ("4MB", 4_000_000),
        ("1.5GiB", 3 << 29),
        ("1e6", 1_000_000),
        ("2^20", 1 << 20),
        (" 512\r\n", 512),
    ],
)
def test_sizes_as_people_type_them(typed, meant):
    with Server(f"--max-held-npy-bytes={typed}") as server:
        assert metrics(server)["max_npy_bytes"] == meant


def test_flags_beat_variables_and_a_service_link_counts_as_unset():
    env = {
        "SEEDBED_PORT": "tcp://10.0.0.1:8080",
        "SEEDBED_MAX_STREAMS": "7",
        "SEEDBED_THREADS": "1",
        "SEEDBED_HOST": "",
    }
    with Server("--threads", "3", env=env) as server:
        shown = metrics(server)
        assert (shown["max_streams"], shown["threads"]) == (7, 3)


@pytest.mark.parametrize("loops", ["1", "3"])
def test_a_port_in_use(loops):
    with Server("--event-loops", loops) as server:
        second = run("serve", "--event-loops", loops, "--port", str(server.port))
        assert f"127.0.0.1:{server.port}: port in use" in complaint(second)


def test_a_restart_takes_the_same_port_at_once():
    with Server() as first:
        assert first.get("/healthz", {"Connection": "close"}).status == 200
    with Server("--port", str(first.port)) as second:
        assert second.port == first.port


def test_health():
    with Server(env={"SEEDBED_TOKEN": "secret"}) as server:
        port = str(server.port)
        assert run("health", "--port", port).returncode == 0
        assert run("health", env={"SEEDBED_PORT": port, "SEEDBED_HOST": "0.0.0.0"}).returncode == 0
    with closed_port() as closed:
        assert "refused" in complaint(run("health", "--port", str(closed)))


def test_ipv6():
    if "0" * 31 + "1" not in "".join(p.read_text() for p in Path("/proc/net").glob("if_inet6")):
        pytest.skip("no IPv6 loopback")
    with Server("--host", "::1") as server:
        assert server.url == f"http://[::1]:{server.port}"
        assert run("health", "--host", "[::1]", "--port", str(server.port)).returncode == 0


@pytest.mark.plain_build
def test_wrong_kernels_refuse_to_start(tmp_path):
    philox_multiplier = (0xD2511F53).to_bytes(4, "little")
    broken = tmp_path / "seedbed"
    broken.write_bytes(BINARY.read_bytes().replace(philox_multiplier, b"\x55\x1f\x51\xd2"))
    broken.chmod(0o755)
    assert "self-check failed" in complaint(run("serve", "--port", "0", binary=broken))


def test_threads_follow_the_affinity_mask():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        with Server() as server:
            assert metrics(server)["threads"] == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_many_threads_form_teams_that_do_not_spin(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    with Server("--threads", "16") as server:
        environment = Path(f"/proc/{server.process.pid}/environ").read_bytes()
        assert b"OMP_WAIT_POLICY=passive" in environment
        assert metrics(server)["event_loops"] == 8
        assert server.get("/v1/tensor?op=normal&shape=1e7").status == 200
        # Besides the loops: the teams' members, their four leaders, and two for small jobs.
        assert 8 + 4 + 2 < process_status(server, "Threads") <= 8 + 16 + 2


@pytest.mark.parametrize(
    "setting", ["OMP_PROC_BIND=true", "OMP_PLACES=cores", "GOMP_CPU_AFFINITY=0"]
)
@pytest.mark.parametrize("threads", ["2", "16"], ids=["workers", "teams"])
def test_openmp_does_not_bind_threads(monkeypatch, setting, threads):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    name, value = setting.split("=")
    with Server("--threads", threads, env={name: value}) as server:
        assert server.get("/v1/tensor?op=normal&shape=1e6").status == 200
        for thread in os.listdir(f"/proc/{server.process.pid}/task"):
            assert os.sched_getaffinity(int(thread)) == os.sched_getaffinity(0)
        (line,) = server.stderr().splitlines()
        assert f"{name} is ignored" in line


def test_closed_standard_descriptors(tmp_path):
    path = tmp_path / "socket"
    command = '"$0" get "op=bits&shape=1" <&- >&- && exit 9; exec "$0" serve <&- >&- 2>&-'
    environment = {**os.environ, "SEEDBED_UNIX_SOCKET": str(path), "SEEDBED_ACCESS_LOG": "-"}
    with subprocess.Popen(["sh", "-c", command, BINARY], env=environment) as process:
        try:
            wait_until(lambda: run("health", "--unix-socket", path).returncode == 0)
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def cgroup_cpus(tmp_path_factory):
    library = tmp_path_factory.mktemp("cpus") / "cpus.so"
    compiler = ["cc", "-D_GNU_SOURCE", "-I", ROOT, "-shared", "-fPIC"]
    subprocess.run([*compiler, ROOT / "server" / "config" / "cpus.c", "-o", library], check=True)
    return ctypes.CDLL(library).sb_cgroup_cpus


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, -1),
        ("0::/a/b", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "250000 100000"}, 3),
        (
            "5:cpuset:/x\n4:cpu,cpuacct:/docker/unseen\n0::/",
            {"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"},
            2,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, -1),
    ],
)
def test_the_cgroup_quota(cgroup_cpus, tmp_path, membership, files, cpus):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_cpus(bytes(tmp_path / "membership"), bytes(tmp_path)) == cpus
