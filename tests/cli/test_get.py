"""`seedbed get`: the server's bytes, and files that are whole or absent."""

import json
import os
import pty
import resource
import select
import signal
import stat
import subprocess
import time

import numpy as np
import pytest
from harness import BINARY, host_isas

SMALL = "op=normal&shape=2,3&seed=42"
# Slow per byte, so that an interrupted run has written little.
ENDLESS = ["op=permutation&shape=1e11", "--isa", "portable", "--threads", "1"]
BUNDLE = {
    "op": "normal",
    "seed": 7,
    "tensors": {"big": {"shape": [700, 1001]}, "half": {"shape": [300001], "dtype": "bf16"}}
    | {f"small{i}": {"shape": [i, 33]} for i in range(50)},
}


def get(*words, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([BINARY, "get", *words], stderr=subprocess.PIPE, timeout=60, **options)


def output_of(*words, **options):
    done = get(*words, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def complaint(status, *words, **options):
    done = get(*words, **options)
    assert done.returncode == status, done.stderr
    assert not done.stdout
    assert done.stderr.count(b"\n") == 1
    return done.stderr.decode()


@pytest.fixture(scope="module")
def small(server):
    return server.get(f"/v1/tensor?{SMALL}").body


@pytest.fixture
def terminal():
    screen, device = pty.openpty()
    yield screen, device
    os.close(screen)
    os.close(device)


@pytest.mark.parametrize("threads", ["1", "5"])
@pytest.mark.parametrize(
    "fields",
    [
        {"op": "normal", "shape": [0]},
        {"op": "normal", "shape": [], "format": "json"},
        {"op": "uniform", "shape": [1 << 18]},
        {"op": "uniform", "shape": [2000, 2003], "slice": "3:,5:", "format": "npy"},
        {"op": "normal", "shape": [1500001], "engine": "torch", "format": "safetensors"},
        {"op": "normal", "shape": [900001], "engine": "numpy", "slice": "400000:"},
        {"op": "bernoulli", "x": [[0.1, 0.9], [0.5, 1]]},
        BUNDLE,
    ],
)
def test_gives_the_servers_bytes(server, fields, threads):
    answer = server.post("/v1/bundle" if "tensors" in fields else "/v1/tensor", fields)
    assert answer.status == 200
    assert output_of(json.dumps(fields), "--threads", threads) == answer.body


@pytest.mark.parametrize("isa", host_isas())
def test_every_instruction_set(isa, small):
    assert output_of(SMALL, "--isa", isa) == small


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        f"\ufeff{SMALL}\r\n",
        f"http://localhost:8080/v1/tensor?{SMALL}\n",
        f"http://localhost:8080/#{SMALL}",
        '\ufeff{\r\n"OP": "Normal",\r\n"shape": ["2", 3.0], "seed": "42"}\r\n',
    ],
)
def test_request_as_argument_file_or_input(text, small, tmp_path):
    (tmp_path / "my request").write_bytes(text.encode())
    assert output_of(text) == small
    assert output_of("@my request", cwd=tmp_path) == small
    assert output_of("@-", "-o", "-", input=text.encode()) == small


@pytest.mark.parametrize(
    ("name", "addition", "format_name"),
    [
        ("x.npy", "", "npy"),
        ("X.NPY", "", "npy"),
        ("x.safetensors", "", "safetensors"),
        ("x.json", "", "json"),
        ("x.bin", "", "raw"),
        ("n" * 251 + ".npy", "", "npy"),
        ("x.pb", "", "onnx"),
        ("x.indexed", "", "indexed"),
        ("x.bin", "&format=npy", "npy"),
        ("x.txt", "&format=json", "json"),
    ],
)
def test_extension_is_the_default_format(server, tmp_path, name, addition, format_name):
    assert output_of(SMALL + addition, "-o", name, cwd=tmp_path) == b""
    expected = server.get(f"/v1/tensor?{SMALL}&format={format_name}").body
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {name: expected}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 2, "needs a request"),
        ([SMALL, SMALL], 2, "unexpected"),
        (["op=nromal&shape=2"], 2, 'did you mean "normal"'),
        (['{"op":\n"normal",}'], 2, "line 2, column"),
        (["model.json"], 2, "write @FILE"),
        (["@model.json"], 1, "No such file"),
        (["@."], 1, "Is a directory"),
        (["@/dev/null"], 2, "empty"),
        (["@/dev/zero"], 2, "--max-json-body-bytes"),
        ([SMALL, "--max-response-bytes", "100"], 2, "--max-response-bytes"),
        ([SMALL, "--isa", "z80"], 2, "--isa"),
        ([SMALL + "&dtype=bf16"], 2, "safetensors"),
        ([json.dumps(BUNDLE)], 2, "a bundle is safetensors or gguf, not npy"),
        ([SMALL, "-o", "absent/x.npy"], 1, "cannot write absent/x.npy: No such file"),
        ([SMALL, "-o", "."], 1, "Is a directory"),
        ([SMALL, "-o", "/dev/full"], 1, "No space left"),
        (["x.npy"], 2, "write @FILE"),
        (["model.safetensors"], 2, "seedbed imitate"),
        (["{op:normal,shape:[2,3]}"], 2, "PowerShell"),
        (["{op:", "normal,", "shape:", "2}"], 2, "PowerShell"),
        (["op=bernoulli&x=@p.npy"], 1, 'cannot read x from "p.npy": No such file'),
        (["op=bernoulli&x=@x.npy"], 2, ".npy file"),
        (["op=bernoulli&x=@/dev/zero", "--max-npy-body-bytes", "9"], 2, "--max-npy-body-bytes"),
        ([SMALL, "--format", "npz"], 2, "unknown format"),
        ([SMALL, "--shard-bytes", "9"], 2, "needs a folder"),
        ([SMALL, "--replace"], 2, "--replace needs a folder"),
        ([SMALL, "-o", "d/", "--replace=no"], 2, "--replace takes no value"),
        ([SMALL, "-o", "x.npy/"], 1, "Not a directory"),
    ],
)
def test_refusal_names_its_cause_and_keeps_the_file(tmp_path, words, status, cause):
    (tmp_path / "x.npy").write_bytes(b"old")
    assert cause in complaint(status, "-o", "x.npy", *words, cwd=tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("elements", ["4", "1e6"])
def test_a_checkpoint_as_the_request_points_to_imitate(tmp_path, elements):
    output_of(f"op=normal&shape={elements}&name=a=b", "-o", "m.safetensors", cwd=tmp_path)
    words = ["@m.safetensors", "--max-json-body-bytes", "1MiB"]
    assert "seedbed imitate" in complaint(2, *words, cwd=tmp_path)


def test_an_error_in_a_bundle_names_its_place_once():
    message = complaint(2, json.dumps(BUNDLE | {"tensors": {"odd": {"shape": ["x"]}}}))
    assert message.count("tensors.odd") == 1


@pytest.mark.parametrize(
    "text", ["op=bernoulli&seed=3&x=@my%20p.npy", '{"op":"bernoulli","seed":3,"x":"@my p.npy"}']
)
def test_x_from_a_file(server, tmp_path, text):
    p = np.linspace(0, 1, 600).reshape(20, 30)
    np.save(tmp_path / "my p.npy", np.asfortranarray(p))
    output_of(text, "-o", "mask.npy", cwd=tmp_path)
    expected = server.tensor(op="bernoulli", seed=3, x={"dtype": "float64", "data": p.tolist()})
    assert np.array_equal(np.load(tmp_path / "mask.npy"), expected)


@pytest.mark.parametrize(
    ("name", "addition"),
    [(name, "") for name in ("x.npz", "x.pt", "x.onnx", "x.CSV", "x.txt", "x.npy.gz")]
    + [(name, "&format=raw") for name in ("x.pt", "x.npy", "x.pb", "x.json", "x.safetensors")]
    + [("x.npy", "&format=json"), ("x.onnx", "&format=onnx"), ("x.safetensors", "&format=indexed")],
)
def test_a_name_that_no_loader_would_open_needs_the_flag(tmp_path, small, name, addition):
    assert "--format" in complaint(2, SMALL + addition, "-o", name, cwd=tmp_path)
    assert not any(tmp_path.iterdir())
    output_of(SMALL + addition, "--format", "raw", "-o", name, cwd=tmp_path)
    assert (tmp_path / name).read_bytes() == small


def test_a_bundle_is_no_pytorch_archive(tmp_path):
    assert ".safetensors" in complaint(2, json.dumps(BUNDLE), "-o", "z.pt", cwd=tmp_path)


@pytest.mark.parametrize("name", ["r.json", "p.npy"])
def test_never_overwrites_its_inputs(tmp_path, name):
    np.save(tmp_path / "p.npy", np.full(4, 0.5))
    (tmp_path / "r.json").write_text('{"op":"bernoulli","x":"@p.npy"}')
    (tmp_path / "soft").symlink_to(name)
    (tmp_path / "hard").hardlink_to(tmp_path / name)
    before = (tmp_path / name).read_bytes()
    for output in name, f"./{name}", "soft", "hard":
        assert "was read from" in complaint(2, "@r.json", "-o", output, cwd=tmp_path)
    with (tmp_path / "r.json").open() as request:
        assert "was read from" in complaint(2, "@-", "-o", name, cwd=tmp_path, stdin=request)
    with (tmp_path / name).open("a") as appended:
        assert "was read from" in complaint(2, "@r.json", cwd=tmp_path, stdout=appended)
    assert (tmp_path / name).read_bytes() == before


def test_messages_escape_what_would_steer_a_terminal():
    message = complaint(1, "@é\x1b[2J\x9b\u202e\u2066\x7f\n".encode() + b"\x9b")
    assert r'"é\u001B[2J\u009B\u202E\u2066\u007F\u000A\x9B"' in message


def test_the_format_flag_wins(server):
    expected = server.get(f"/v1/tensor?{SMALL}&format=npy").body
    assert output_of(SMALL + "&format=json", "--format", "npy") == expected


def test_a_non_blocking_pipe_gets_everything(server):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen([BINARY, "get", "op=bits&shape=1e6"], stdout=writing) as process:
        while select.select([], [writing], [], 0)[1] and process.poll() is None:
            time.sleep(0.005)  # until the pipe is full
        os.close(writing)
        with open(reading, "rb") as pipe:
            assert pipe.read() == server.tensor(op="bits", shape=10**6).tobytes()
    assert process.returncode == 0


def test_failed_write_keeps_the_file(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    (tmp_path / "x").write_bytes(b"old")
    words = ["op=bits&shape=1e7", "-o", tmp_path / "x"]
    assert "File too large" in complaint(1, *words, preexec_fn=limit_file_size)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("old", "words"),
    [("x", ["-o", "x"]), ("model-00001-of-00002.safetensors", ["-o", "./", "--replace"])],
)
def test_an_old_file_stays_until_the_new_one_is_on_the_disk(tmp_path, old, words):
    source = b"#include <errno.h>\nint fsync(int fd) { errno = EIO; return -1; }"
    disk, folder = tmp_path / "failing_disk.so", tmp_path / "out"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", disk], input=source, check=True)
    folder.mkdir()
    options = {"cwd": folder, "env": os.environ | {"LD_PRELOAD": str(disk)}}
    (folder / old).write_bytes(b"old")
    assert "Input/output error" in complaint(1, SMALL, *words, **options)
    assert [file.read_bytes() for file in folder.iterdir()] == [b"old"]
    (folder / old).unlink()
    output_of(SMALL, *words, **options)  # A new file does not wait for the disk.


@pytest.mark.parametrize("before", [[], [b"old"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_what_was_there(tmp_path, number, before):
    for content in before:
        (tmp_path / "x").write_bytes(content)
    with subprocess.Popen(
        [BINARY, "get", *ENDLESS, "-o", tmp_path / "x"],
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not any(file.stat().st_size > 3 for file in tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
    assert process.returncode == -number
    assert [file.read_bytes() for file in tmp_path.iterdir()] == before


def test_closed_pipe_ends_it_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BINARY, "get", *ENDLESS], **pipes) as process:
        process.stdout.read(8)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_modes_follow_the_umask_or_the_old_file(tmp_path):
    file = tmp_path / "x.npy"
    output_of(SMALL, "-o", file, umask=0o027)
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    file.chmod(0o604)
    output_of("op=normal&shape=4", "-o", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o604
    assert np.load(file).shape == (4,)


def test_a_file_keeps_its_group(tmp_path):
    others = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not others:
        pytest.skip("the user has one group")
    file, group = tmp_path / "x", others.pop()
    file.touch(0o640)
    os.chown(file, -1, group)
    output_of(SMALL, "-o", file)
    assert (file.stat().st_gid, stat.S_IMODE(file.stat().st_mode)) == (group, 0o640)


@pytest.mark.parametrize("target_exists", [True, False])
def test_writes_through_links(tmp_path, small, target_exists):
    (tmp_path / "folder").mkdir()
    (tmp_path / "first").symlink_to(tmp_path / "folder/second")
    (tmp_path / "folder/second").symlink_to("target")
    if target_exists:
        (tmp_path / "folder/target").write_bytes(b"old")
    output_of(SMALL, "-o", "first", cwd=tmp_path)
    assert (tmp_path / "first").is_symlink()
    assert (tmp_path / "folder/second").is_symlink()
    assert (tmp_path / "folder/target").read_bytes() == small


def test_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in complaint(1, SMALL, "-o", tmp_path / "loop")


def test_fifo_and_device_are_written_in_place(tmp_path, small):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        output_of(SMALL, "-o", fifo)
        assert reader.read() == small
    assert output_of(SMALL, "-o", os.devnull) == b""
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_descriptor_names_reach_the_open_file(tmp_path, small, name):
    assert output_of(SMALL, "-o", name) == small
    (tmp_path / "log").write_bytes(b"old")
    with (tmp_path / "log").open("ab") as log:
        output_of(SMALL, "-o", name, stdout=log)
    assert (tmp_path / "log").read_bytes() == b"old" + small


def test_terminal_gets_json_but_no_binary(terminal):
    screen, device = terminal
    assert "-o FILE" in complaint(2, SMALL, stdout=device)
    assert "-o FILE" in complaint(2, SMALL, "-o", os.ttyname(device))
    output_of(SMALL + "&format=json", stdout=device)
    assert json.loads(os.read(screen, 4096))["shape"] == [2, 3]


def test_bar_appears_on_a_terminal_and_is_erased(terminal):
    screen, device = terminal
    with subprocess.Popen([BINARY, "get", *ENDLESS, "-o", os.devnull], stderr=device) as process:
        shown = os.read(screen, 4096)
        process.terminate()
    assert shown.startswith(b"\r[")
    assert b"%" in shown
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(screen, 4096)


def test_no_bar_without_a_terminal():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BINARY, "get", "op=bits&shape=1e6"], **pipes) as process:
        process.stdout.peek(1)
        time.sleep(0.7)  # past the moment when a terminal gets its bar
        assert process.communicate()[1] == b""


def test_examples_in_help_run(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(BUNDLE))
    lines = (output_of("--help") + subprocess.check_output([BINARY, "--help"])).splitlines()
    examples = [line for line in lines if line.startswith(b"  seedbed get ")]
    assert len(examples) == 5
    for example in examples:
        command = example.replace(b"seedbed", b'"$0"', 1)
        subprocess.run(["sh", "-c", command, BINARY], cwd=tmp_path, check=True)
