"""The notes that the recorder took of programs.py under the real PyTorch, kept in notes.jsonl.

All of the recorder but its hooks works on these, so `make test` checks it without torch.
Run this file to write them anew.
"""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np
from seedbed._arrays import array_of, numpy_dtype
from seedbed._recorder.notes import Draw, Mark

PATH = Path(__file__).with_name("notes.jsonl")


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": [value.dtype.name, value.shape, value.tobytes().hex()]}
    return dataclasses.asdict(value)


def _decoded(value: dict[str, Any]) -> Any:
    if "array" in value:
        dtype, shape, data = value["array"]
        return np.frombuffer(bytes.fromhex(data), numpy_dtype(dtype)).reshape(shape)
    return Mark(**value) if "block" in value else Draw(**value) if "call" in value else value


def stored() -> dict[str, Any]:
    lines = [json.loads(line, object_hook=_decoded) for line in PATH.read_text().splitlines()]
    return {line["program"]: line for line in lines}


def taken_now() -> str:
    import programs
    import seedbed.torch

    lines = []
    for name, run in programs.PROGRAMS.items():
        programs.before()
        with seedbed.torch.record() as recording:
            tensors = run()
        arrays = {key: array_of(tensor) for key, tensor in tensors.items()}
        line = {"program": name, "notes": recording.notes, "tensors": arrays}
        lines.append(json.dumps(line, default=_encoded) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    PATH.write_text(taken_now())
