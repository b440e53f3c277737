"""Random steps for `then`, and their Python."""

import random

from oracles import Request

SIGNS = {"mul": "*", "div": "/", "add": "+", "sub": "-"}
# The last two round otherwise to 16 bits by way of float32.
NUMBERS = [0.1, 0.02, 3, -2, 1, 128**0.5, 300.0, 1e-3, 1 + 2**-11 + 2**-30, 1 + 2**-8 + 2**-30]
NEAR_SUBNORMALS = {"float32": 3e-38, "bfloat16": 3e-38, "float64": 5e-308, "float16": 1e-4}


def random_steps(rng: random.Random, request: Request) -> Request:
    """Steps for most of the float draws that give no NaN, whose bits depend on the CPU."""
    tiny = NEAR_SUBNORMALS.get(request["dtype"])
    is_tame = request["op"] in ("uniform", "normal", "standard_normal") and all(
        value == 0 or 1e-9 < abs(value) < 1e3 for value in request.get("attrs", {}).values()
    )
    if not tiny or not is_tame or "patches" in request or rng.random() < 0.4:
        return {}
    steps = [
        {rng.choice(list(SIGNS)): rng.choice([*NUMBERS, rng.uniform(0.1, 9), -rng.uniform(0.1, 9)])}
        for _ in range(rng.choice([1, 1, 2, 3, 8]))
    ]
    if request["engine"] != "mindspore" and rng.random() < 0.3:
        steps[0] = rng.choice([{"mul": tiny}, {"mul": -tiny / 64}, {"mul": 0.0}, {"sub": tiny}])
    return {"then": steps}


def stepped(code: str, request: Request) -> str:
    for step in request.get("then", []):
        [(name, number)] = step.items()
        code = f"({code} {SIGNS[name]} {number!r})"
    return code
