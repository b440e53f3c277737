"""The disk cache. docs/python.md fixes its layout: a change needs a new folder beside v1, which
must stay readable."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import BinaryIO

from ._files import replacing
from ._request import Request, json_text
from ._transfer import CHUNK_BYTES, Description

CHECKSUM_LINE_BYTES = 65


def copy_and_hash(description_line: bytes, source: BinaryIO, out: BinaryIO) -> bytes:
    """Returns the entry's first line."""
    checksum = hashlib.sha256(description_line)
    while chunk := source.read(CHUNK_BYTES):
        checksum.update(chunk)
        out.write(chunk)
    return checksum.hexdigest().encode() + b"\n"


class CacheEntry:
    """The key leaves the server out, as every server gives a request the same ETag."""

    def __init__(self, folder: Path, request: Request) -> None:
        key = hashlib.sha256(request.target.encode() + b"\n")
        key.update(request.body)
        self.path = folder / "v1" / key.hexdigest()

    def load(self, out: BinaryIO) -> Description | None:
        """Copies the body to `out`. None if the entry is missing or damaged."""
        try:
            with self.path.open("rb") as file:
                checksum, line = file.read(CHECKSUM_LINE_BYTES), file.readline(CHUNK_BYTES)
                if copy_and_hash(line, file, out) != checksum:
                    return None
        except OSError:
            return None
        fields = json.loads(line)
        return Description(fields["etag"], fields["shape"], fields["dtype"])

    def store(self, description: Description, body: BinaryIO) -> None:
        line = json_text(dataclasses.asdict(description)).encode() + b"\n"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(bytes(CHECKSUM_LINE_BYTES) + line)
            body.seek(0)
            checksum = copy_and_hash(line, body, file)
            file.seek(0)
            file.write(checksum)
