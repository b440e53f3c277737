"""Using the project as a stranger does: from a git URL, with a shell, by the manual."""

import os
import re
import subprocess
from pathlib import Path

from harness import BINARY, ROOT


def shell(script: str, folder: Path, **variables: object) -> str:
    """Its output. The script must succeed, and inherits nothing from the make that runs us."""
    inherited = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=inherited | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def linked_with_the_library(source: str, folder: Path) -> Path:
    program, build = folder / Path(source).stem, BINARY.parent
    links = [f"-L{build}", f"-Wl,-rpath,{build}", "-lseedbed"]
    subprocess.run(["cc", f"-I{ROOT}", ROOT / source, "-o", program, *links], check=True)
    return program


def publish(folder: Path) -> str:
    """The URL of a new repository that holds the working tree, committed or not."""
    repository = folder / "seedbed.git"
    shell(
        """git init -q --bare "$repository"
        export GIT_DIR="$repository" GIT_WORK_TREE=.
        git add -A
        git -c user.name=test -c user.email= commit -qm snapshot""",
        ROOT,
        repository=repository,
        GIT_CONFIG_GLOBAL=os.devnull,
    )
    return repository.as_uri()


def examples(page: str, heading: str, language: str) -> list[str]:
    """The fenced blocks under one heading of a page of the manual."""
    manual = (ROOT / "docs" / page).read_text()
    section = re.split(r"^##+ ", manual.split(f"# {heading}\n")[1], flags=re.M)[0]
    blocks = re.findall(rf"^```{language}\n(.*?)^```", section, flags=re.M | re.S)
    assert blocks, f"no {language} under {heading}"
    return blocks
