"""Writing a file whole or not at all, through a draft beside it."""

import contextlib
import os
import re
import secrets
import socket
import sys
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

# A writer locks its draft, so one that is not locked was left by a killed process. Another machine
# may not see the lock, so its drafts are judged by age.
THIS_MACHINE = f".{zlib.crc32(socket.gethostname().encode()):08x}"
DRAFT_NAME = re.compile(r"\.seedbed-[0-9a-f]{16}\.[0-9a-f]{8}")
LONGEST_SILENCE_SECONDS = 3600


def lock(file: BinaryIO) -> None:
    """Raises OSError if it is locked. Windows needs no lock, as it deletes no open file."""
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def is_abandoned(draft: Path) -> bool:
    status = draft.stat()
    if draft.suffix == THIS_MACHINE and status.st_size:  # an empty one may not be locked yet
        with draft.open("rb+") as file:
            lock(file)
        return True
    return time.time() - status.st_mtime > LONGEST_SILENCE_SECONDS


def remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".seedbed-*"):
        with contextlib.suppress(OSError):  # in use, someone else's, or gone already
            if DRAFT_NAME.fullmatch(draft.name) and is_abandoned(draft):
                draft.unlink()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place and mode of `path` if the block succeeds, and else vanishes."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not a regular file")
    draft = path.with_name(f".seedbed-{secrets.token_hex(8)}{THIS_MACHINE}")
    kept = path.stat().st_mode & 0o777 if path.exists() else None
    create = partial(os.open, mode=0o666 if kept is None else kept)
    try:
        with open(draft, "xb+", opener=create) as file:
            if kept is not None:  # the umask took bits away
                with contextlib.suppress(OSError):  # some file systems keep no modes
                    draft.chmod(kept)
            with contextlib.suppress(OSError):  # some file systems have no locks
                lock(file)
            yield file
            file.flush()
            if sys.platform == "win32":  # which renames no open file; elsewhere the lock must last
                file.close()
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
