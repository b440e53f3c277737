"""The wheels of `make wheel`, on a system that has Python and nothing else: no compiler, and none
of the libraries that the build needs. `make wheel-test` runs this."""

import os
import re
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from outside import examples, publish, shell

WHEELS = os.environ.get("SEEDBED_WHEELS", "")
pytestmark = pytest.mark.skipif(not WHEELS, reason="`make wheel-test` runs it")

# Every manylinux system has these, besides what Python itself loads.
MANYLINUX = "libdl.so.2 libgcc_s.so.1 libpthread.so.0 librt.so.1 libstdc++.so.6 libz.so.1"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    python = Path(sys.executable).resolve()
    stdlib = Path(sysconfig.get_path("stdlib"))
    unwanted = ("site-packages", "test", "config-*", "_tkinter*", "nis.*", "_ssl.*")
    shutil.copytree(
        stdlib, root / stdlib.relative_to("/"), ignore=shutil.ignore_patterns(*unwanted)
    )
    shutil.copy(
        next(stdlib.glob("lib-dynload/_ssl.*")), root / stdlib.relative_to("/") / "lib-dynload"
    )
    shell(
        f"""modules=$(find ".$stdlib" -name '*.so')
        files="$python $(ldd $python $modules | grep -oP '\\s\\K/\\S+' | sort -u)"
        for name in {MANYLINUX}; do files+=" $(realpath -s $(cc -print-file-name=$name))"; done
        cp -L --parents $files .
        mkdir -p dev proc tmp work
        $python -m venv --without-pip venv
        {sys.executable} -m pip --python venv/bin/python install -q --no-compile "$wheels"/*.whl \
            pytest pytest-xdist -c "$requirements"
        sed -i '1s|^#!.*|#!/venv/bin/python|' venv/bin/seedbed""",
        root,
        python=python,
        stdlib=stdlib,
        wheels=WHEELS,
        requirements=ROOT / "tests/requirements/test.txt",
        **{name: value for name, value in os.environ.items() if re.match("PIP_|SSL_", name)},
    )
    return root


def inside(root, command):
    """The programs' folder is left off the PATH, as when nobody activates the environment."""
    return shell(
        """unshare --map-root-user --mount bash -ec 'mount --rbind /dev dev
            mount --rbind /proc proc
            exec env -i PATH=/absent $(which unshare) --root=. --wd=/work '"$command" """,
        root,
        command=command,
    )


def test_the_system_is_bare(root):
    system = [path.name for path in root.rglob("*") if root / "venv" not in path.parents]
    needed = r"(g?cc|sh)$|lib(gomp|jansson|nettle|microhttpd|uv|gnutls|seedbed)\."
    assert [name for name in system if re.match(needed, name)] == []


def test_tensor_and_command(root, server):
    (root / "work/main.py").write_text(*examples("python.md", "Tensors", "python"))
    with (root / "work/main.py").open("a") as program:
        program.write("np.save('x.npy', x)")
    assert "422 attrs.std" in inside(root, "/venv/bin/python main.py")
    inside(root, "/venv/bin/seedbed get 'op=normal&shape=2,3&seed=42&std=0.02' -o y.npy")
    expected = server.tensor(op="normal", shape=[2, 3], seed=42, attrs={"std": 0.02})
    for name in ("x.npy", "y.npy"):
        assert np.array_equal(np.load(root / "work" / name), expected)


def test_fixtures_under_xdist(root):
    (example,) = examples("python.md", "pytest", "python")
    (root / "work/test_mine.py").write_text(
        f"""import pytest, seedbed\n{example}
@pytest.mark.parametrize("seed", range(8))
def test_alike(seedbed_client, seed):
    here, there = (each.tensor("normal", 10**6, seed=seed) for each in (seedbed, seedbed_client))
    assert here.tobytes() == there.tobytes()"""
    )
    assert "9 passed" in inside(root, "/venv/bin/python -m pytest -q -n 2")


def test_each_library_comes_with_its_licence():
    (wheel,) = Path(WHEELS).glob("seedbed_native-*-cp310-abi3-manylinux*.whl")
    names = "\n".join(zipfile.ZipFile(wheel).namelist())
    for licence in ("libmicrohttpd/COPYING", "libuv1/LICENSE", "jansson/LICENSE", "math/NOTICE"):
        assert f"/licenses/{licence}\n" in names


def test_pip_builds_the_repository_with_no_compiler_on_the_path(server, tmp_path):
    shell(
        """$python -m venv venv
        mkdir bin && ln -s "$(which git)" bin
        PATH=$PWD/bin venv/bin/pip install -q "git+$url"
        venv/bin/python -c 'import seedbed; seedbed.tensor("normal", 10**6, seed=1).tofile("x")'
        venv/bin/seedbed check x 'op=normal&shape=1e6&seed=1'
        venv/bin/pip uninstall -qy seedbed
        ! ls venv/lib/*/site-packages | grep seedbed""",
        tmp_path,
        python=sys.executable,
        url=publish(tmp_path),
        **{name: value for name, value in os.environ.items() if re.match("PIP_|SSL_", name)},
    )
    assert (tmp_path / "x").read_bytes() == server.get("/v1/tensor?op=normal&shape=1e6&seed=1").body
