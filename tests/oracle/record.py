"""Print vectors from a real framework, as lines for tests/vectors/ENGINE.jsonl."""

import argparse
import hashlib
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator

from oracles import Oracle, Request, load, to_json
from step_cases import random_steps

# Enough random requests to meet each op and dtype many times. Only the chosen ones are run.
CANDIDATES = 20000


def vector(oracle: Oracle, request: Request) -> str:
    data, call = oracle.run(request)
    return to_json(
        {
            "request": request,
            "source": oracle.source(request),
            "call": call,
            "bytes": len(data),
            "sha256": hashlib.sha256(data).hexdigest(),
            "head": data[:32].hex(),
        }
    )


def covering(oracle: Oracle, engine: str, each: int, seed: int) -> Iterator[Request]:
    """Random requests, `each` for every op and dtype. An empty tensor would prove nothing."""
    rng = random.Random(seed)
    seen: Counter[tuple[str, str | None, bool]] = Counter()
    for _ in range(CANDIDATES):
        request = oracle.random_request(engine, rng)
        request |= random_steps(rng, request)
        pair = (request["op"], request.get("dtype"), "then" in request)
        if seen[pair] < each and 0 not in request.get("shape", []):
            seen[pair] += 1
            yield request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", help="the VENV of a VENV_oracle.py beside this file")
    parser.add_argument(
        "--engine", help="make random requests for it, instead of reading one a line from stdin"
    )
    parser.add_argument("--each", type=int, default=3, help="random requests per op and dtype")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    oracle = load(args.venv)
    requests: Iterator[Request]
    if args.engine is None:
        requests = (json.loads(line) for line in sys.stdin if line.strip())
    elif args.engine in oracle.ENGINES:
        requests = covering(oracle, args.engine, args.each, args.seed)
    else:
        parser.error(f"--engine must be one of {', '.join(oracle.ENGINES)}")
    for request in requests:
        print(vector(oracle, request))


if __name__ == "__main__":
    main()
