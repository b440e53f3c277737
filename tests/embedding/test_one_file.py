"""build/dist/seedbed.c. Each compilation takes half a minute, so most are for `make dist-test`."""

import os
import sys

import numpy as np
import pytest
from harness import BINARY, ROOT
from outside import examples, shell
from replay import CASES, failures

pytestmark = pytest.mark.plain_build

DIST = BINARY.parent / "dist"
IS_FULL = "SEEDBED_DIST_TEST" in os.environ


@pytest.mark.parametrize("compiler", ["cc", "clang"] if IS_FULL else ["cc"])
def test_frozen_and_recorded_cases(compiler):
    program = BINARY.parent / f"tests/embedding/one-file-{compiler}"
    assert failures([program], CASES if IS_FULL else CASES[3::7]) == []


@pytest.mark.parametrize("compiler", ["cc", "clang"])
@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
def test_it_refuses_fast_math(compiler, flag):
    assert "fast-math" in shell(f"! {compiler} {flag} -E seedbed.c 2>&1 >/dev/null", DIST)


def test_the_generator_finds_every_kind_of_private_name():
    sys.path.append(str(ROOT / "api/clients/one-file"))
    from declarations import private_names, renamed

    code = """
        typedef struct tag { int member; enum { A = 1, B } kind; } type, *pointer;
        static const int table[2] = {1, 2}, other = sizeof(int);
        static _Atomic(char *) kept; static void (*const hook)(int argument);
        __attribute__((noinline)) static int function(void) { static int local; return 0; }
        int exported(void) { return 0; } extern int declared;"""
    expected = "tag A B type pointer table other kept hook function"
    assert private_names(code) == set(expected.split())
    text = 'struct { int fill; } x = {.fill = fill}; /* fill */ p->fill = fill("fill");'
    assert renamed(text, {"fill"}, "_1_") == text.replace("= fill", "= fill_1_")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "seedbed").symlink_to(DIST)
    (tmp_path / "draw.c").write_text(*examples("c.md", "Requests as text", "c"))
    return tmp_path


def assert_prints_the_manuals_tensor(output, server):
    expected = server.tensor(op="normal", shape=[2, 3], seed=42, attrs={"std": 0.02})
    assert np.array_equal(np.array(output.split(), np.float32), expected.ravel())


if IS_FULL:

    def test_the_manuals_command(project, server):
        output = shell(*examples("c.md", "One file", "sh"), project)
        assert_prints_the_manuals_tensor(output, server)

    def test_as_a_subdirectory_of_a_cmake_project_with_fast_math(project, server):
        (project / "CMakeLists.txt").write_text(
            """cmake_minimum_required(VERSION 3.16)
            project(draw C)
            add_compile_options(-ffast-math)
            add_subdirectory(seedbed)
            add_executable(draw draw.c)
            target_link_libraries(draw seedbed::seedbed)"""
        )
        shell("cmake -B out && cmake --build out", project)
        assert_prints_the_manuals_tensor(shell("out/draw", project), server)

    def test_rust(project, server):
        (project / "draw.rs").write_text(*examples("c.md", "Rust", "rust"))
        assert_prints_the_manuals_tensor(shell(*examples("c.md", "Rust", "sh"), project), server)
