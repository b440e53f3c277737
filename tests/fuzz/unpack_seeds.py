"""usage: unpack_seeds.py SEEDS FOLDER

Writes each line of SEEDS, a Python bytes literal without its quotes, as a file of a corpus.
"""

import sys
from pathlib import Path

seeds, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
for number, line in enumerate(seeds.read_bytes().splitlines(), 1):
    (folder / f"seed-{number}").write_bytes(line.decode("unicode_escape").encode("latin-1"))
