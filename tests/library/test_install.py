"""`make install`, `make uninstall` and `make deb` in a fresh clone, used from elsewhere."""

import fcntl
import os
import re

import numpy as np
import pytest
from harness import BINARY, ROOT
from outside import examples, publish, shell

pytestmark = pytest.mark.plain_build

FILES = """bin/seedbed include/seedbed.h include/seedbed_stream.h
lib/cmake/seedbed/seedbed-config-version.cmake
lib/cmake/seedbed/seedbed-config.cmake lib/libseedbed.a lib/libseedbed.so lib/libseedbed.so.1
lib/libseedbed.so.{version} lib/pkgconfig/seedbed.pc share/man/man1/seedbed.1"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A clone, an installation under "my prefix" and an unpacked package; pytest's workers share
    them. The clone borrows the objects of the build under test, so it has only to link."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "site"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "clone").exists():
            shell(
                """git clone -q "$url" clone
                mkdir clone/build
                (cd "$build"; find . -regextype egrep -regex "$objects" \
                    -exec cp --parents -t "$OLDPWD/clone/build" {} +)
                umask 077
                make -C clone -j2 install PREFIX="$PWD/my prefix" LDCONFIG=true
                make -C clone deb
                dpkg-deb --extract clone/build/seedbed_*.deb package""",
                folder,
                url=publish(folder),
                build=BINARY.parent,
                objects=r"\./((core|api|server)/.*|[^/]+/core/.*\.isa)\.o",
            )
    return folder


@pytest.fixture(params=["my prefix", "package/usr"])
def prefix(request, site):
    return site / request.param


@pytest.fixture(scope="module")
def version():
    return re.search(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.M)[1]


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def with_library(script, prefix, folder):
    packaged = {"PKG_CONFIG_SYSROOT_DIR": prefix.parent} if prefix.name == "usr" else {}
    library = prefix / "lib"
    return shell(
        script, folder, PKG_CONFIG_PATH=library / "pkgconfig", LD_LIBRARY_PATH=library, **packaged
    )


def test_files_are_there_for_everyone(prefix, version):
    assert [name.removesuffix(".gz") for name in files_under(prefix)] == FILES.format(
        version=version
    ).split()
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))


def test_binary_runs_the_main_job(prefix, server, version, tmp_path):
    query = "op=normal&shape=100,100&seed=42"
    script = f'"$seedbed" get \'{query}\' -o x.npy; "$seedbed" --version'
    assert shell(script, tmp_path, seedbed=prefix / "bin/seedbed") == f"seedbed {version}\n"
    assert (tmp_path / "x.npy").read_bytes() == server.get(f"/v1/tensor?{query}&format=npy").body


def assert_prints_the_manuals_tensor(output, server):
    expected = server.tensor(op="normal", shape=[2, 3], seed=42, attrs={"std": 0.02})
    assert np.array(output.split(), np.float32).tobytes() == expected.tobytes()


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "draw.c").write_text(*examples("c.md", "Requests as text", "c"))
    (tmp_path / "fill.c").write_text(*examples("c.md", "Requests as structs", "c"))
    return tmp_path


def test_the_manuals_program(site, server, sources):
    output = with_library(*examples("c.md", "Linking", "sh"), site / "package/usr", sources)
    assert_prints_the_manuals_tensor(output, server)
    assert "[libseedbed.so.1]" in shell("readelf -d draw", sources)


def test_static_linking(prefix, server, sources):
    script = 'eval "cc -static draw.c $(pkg-config --static --cflags --libs seedbed)"; ./a.out'
    assert_prints_the_manuals_tensor(with_library(script, prefix, sources), server)


@pytest.mark.parametrize("libraries", ["-lseedbed", "-static -lseedbed -fopenmp -lm"])
def test_link_lines_of_the_first_release(site, server, sources, libraries):
    script = f'eval "cc fill.c $(pkg-config --cflags --libs-only-L seedbed) {libraries}"; ./a.out'
    assert_prints_the_manuals_tensor(with_library(script, site / "my prefix", sources), server)


def test_cmake_builds_the_manuals_program_as_cpp(site, server, sources):
    (project,) = examples("c.md", "Linking", "cmake")
    (sources / "draw.c").rename(sources / "draw.cpp")
    (sources / "CMakeLists.txt").write_text(
        f"""{project}
        add_executable(alone draw.cpp)
        target_link_libraries(alone seedbed::static)
        find_package(seedbed 2 QUIET)
        if(seedbed_FOUND)
          message(FATAL_ERROR "another major version was accepted")
        endif()"""
    )
    script = """cmake -B out -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS='-Wall -Werror'
        cmake --build out"""
    shell(script, sources, prefix=site / "package/usr")
    for program in ("draw", "alone"):
        assert_prints_the_manuals_tensor(shell(f"out/{program}", sources), server)
    assert "libseedbed" not in shell("readelf -d out/alone", sources)


@pytest.mark.parametrize("compiler", ["cc -std=c99 -xc", "c++ -std=c++11 -xc++"])
def test_header_stands_alone(prefix, version, compiler, tmp_path):
    program = "#include <seedbed.h>\n#include <stdio.h>\nint main(void) { puts(sb_version()); }\n"
    (tmp_path / "main").write_text(program)
    script = f"""eval "{compiler} -Wall -Wextra -pedantic -Werror main \
        $(pkg-config --cflags --libs seedbed)"; ./a.out; pkg-config --modversion seedbed"""
    assert with_library(script, prefix, tmp_path).split() == [version, version]


def test_library_exports_the_header_and_needs_little(prefix):
    header = (prefix / "include/seedbed.h").read_text()
    header += (ROOT / "api/library/private.h").read_text()
    exported = shell("nm -Dj --defined-only lib/libseedbed.so", prefix).split()
    assert sorted(exported) == sorted(re.findall(r"^SB_PUBLIC .*?(\w+)\(", header, re.M))
    archived = shell("nm -gj --defined-only lib/libseedbed.a", prefix).split()
    assert [name for name in archived if not name.startswith("sb_") and name[-1] != ":"] == []
    needed = re.findall(r"NEEDED.*\[lib(\w+)", shell("readelf -d lib/libseedbed.so", prefix))
    assert set(needed) <= {"c", "m"}


def test_callers_floating_point_mode(site, tmp_path):
    script = f"""eval "cc -I'{ROOT}' '{ROOT}/tests/library/fp_modes.c' \
        $(pkg-config --libs seedbed) -lm"; ./a.out"""
    assert with_library(script, site / "my prefix", tmp_path) == "72 checked\n"


def test_destdir_and_uninstall(site, version, tmp_path):
    make = f'make -C clone DESTDIR="{tmp_path}" PREFIX=/opt/seedbed'
    shell(f"{make} install; {make} install", site)
    installed = tmp_path / "opt/seedbed"
    assert files_under(installed) == FILES.format(version=version).split()
    flags = with_library("pkg-config --cflags --libs seedbed", installed, tmp_path)
    assert flags.split() == ["-I/opt/seedbed/include", "-L/opt/seedbed/lib", "-lseedbed"]
    (installed / "lib/libother.so").touch()
    shell(f"{make} uninstall", site)
    assert files_under(installed) == ["lib/libother.so"]


def test_relative_prefix_is_refused(site):
    assert "absolute" in shell("! make -C clone install 'PREFIX=~/.local' 2>&1", site)


def test_package_depends_on_every_library_it_loads(site):
    depends = shell("dpkg-deb --field clone/build/seedbed_*.deb Depends", site)
    provided = shell(f"dpkg --listfiles {re.sub(r'[(].*?[)]|,', '', depends)}", site)
    needed = re.findall(r"NEEDED.*\[(.*)\]", shell("readelf -d package/usr/bin/seedbed", site))
    assert len(needed) >= 6
    assert [library for library in needed if f"/{library}\n" not in provided] == []
    listing = shell("dpkg-deb --contents clone/build/seedbed_*.deb", site)
    assert {line.split()[1] for line in listing.splitlines()} == {"root/root"}
