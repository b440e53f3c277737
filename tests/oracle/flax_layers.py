"""Runs the layers of docs/engines/flax.md in the real Flax and Keras, and compares its request with
them. It prints their values, as tests/vectors/flax/layers.json has them."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from compare import difference, serving

PAGE = Path(__file__).resolve().parents[2] / "docs" / "engines" / "flax.md"


def main() -> int:
    os.environ["KERAS_BACKEND"] = "jax"
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), flags=re.M | re.S))
    names: dict[str, Any] = {"__name__": __name__}
    exec("import jax, keras\nfrom flax import linen, nnx\n" + blocks["python"], names)
    drawn = {name: np.asarray(tensor) for name, tensor in names["drawn"].items()}
    print(json.dumps({name: tensor.tolist() for name, tensor in drawn.items()}))
    requests = json.loads(blocks["json"])["tensors"]
    with serving(Path(sys.argv[1]), "auto") as address:
        faults = {
            name: difference(address, {"engine": "jax", **requests[name]}, tensor.tobytes())
            for name, tensor in drawn.items()
        }
    for name, fault in faults.items():
        print(f"{name}: {fault or 'matches'}", file=sys.stderr)
    return 1 if any(faults.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
