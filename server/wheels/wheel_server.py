"""The command with its server, for Linux. The libraries that it needs are compiled from Debian's
sources. Zig has no OpenMP and Nettle is mostly assembly, so the library's own parts serve."""

import hashlib
from pathlib import Path

from wheel_compile import ZIG, Compiler, sources

LICENCES = {"libmicrohttpd": "COPYING", "libuv1": "LICENSE", "jansson": "LICENSE"}
HTTP_FILES = """connection daemon internal memorypool mhd_compat mhd_itc mhd_mono_clock mhd_send
    mhd_sockets mhd_str mhd_threads reason_phrase response sysfdsetsize"""
# Each release has some of these.
UV_FILES = """async core dl epoll fs getaddrinfo getnameinfo linux* loop* pipe poll process
    procfs-exepath proctitle random-devurandom random-getrandom random-sysctl-linux signal stream
    tcp thread tty udp"""


def licences(unpacked: Path) -> dict[str, Path]:
    """Debian's changelog names the version of the source."""
    return {
        f"{library}/{Path(name).name}": unpacked / library / name
        for library, licence in LICENCES.items()
        for name in (licence, "debian/copyright", "debian/changelog")
    }


def command_and_server(compiler: Compiler, unpacked: Path) -> list[Path]:
    """The program, and libmicrohttpd, which stays shared so that it can be replaced (LGPL)."""
    http, uv, json = (unpacked / name for name in LICENCES)
    includes = [f"-I{path}" for path in (http / "src/include", uv / "include", json / "src")]
    foreign = ["-w", "-DNDEBUG", "-D_LARGEFILE64_SOURCE", *includes]
    http_objects = compiler.objects(
        [http / f"src/microhttpd/{name}.c" for name in HTTP_FILES.split()],
        *[*foreign, f"-I{http}", "-DBUILDING_MHD_LIB", "-DHAVE_CONFIG_H"],
    )
    name = "libmicrohttpd.so.12"
    shared = compiler.link(name, http_objects, "-shared", f"-Wl,-soname,{name}")
    uv_files = [path for name in UV_FILES.split() for path in sources(f"src/unix/{name}.c", uv)]
    objects = compiler.objects(sources("src/*.c", uv) + uv_files, *foreign, f"-I{uv}/src")
    objects += compiler.objects(sources("src/*.c", json), *foreign, "-DHAVE_CONFIG_H")

    # musl lacks <sys/queue.h>, which is only macros.
    queue = f"-idirafter{ZIG}/lib/libc/include/generic-glibc"
    # Zig's cache does not see what .incbin reads.
    embedded = (path.read_bytes() for path in sources("server/page/* server/documents/*.json"))
    stamp = f"-DSB_EMBEDDED={hashlib.sha256(b''.join(embedded)).hexdigest()}"
    flags = [*compiler.own_flags, *includes, queue, stamp, "-DSB_WHEEL"]
    objects += compiler.objects(sources("server/**/*.c"), *flags)
    links = ["-dynamic", "-Wl,-rpath,$ORIGIN", str(shared)]
    return [compiler.link_program("seedbed", objects + compiler.library, *links), shared]
