"""Compare seedbed with a real framework on fresh random requests."""

import argparse
import http.client
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import own_calls
from oracles import LackingError, Oracle, Request, installed_version, load, to_json
from step_cases import random_steps

DEFAULT_BINARY = Path(__file__).resolve().parents[2] / "build" / "seedbed"
MISMATCHES_SHOWN = 10


@contextmanager
def serving(binary: Path, isa: str) -> Iterator[str]:
    """Runs the server on a free loopback port, and yields its HOST:PORT."""
    command = [os.fspath(binary), "serve", "--host", "127.0.0.1", "--port", "0", "--isa", isa]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            if not line.startswith("listening on http://"):
                sys.exit(f"{binary} did not start")
            yield line.split("//")[1].strip()
        finally:
            process.terminate()


def ask(address: str, route: str, request: Request | None = None) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection(address, timeout=300)) as connection:
        connection.request(
            "POST" if request else "GET", route, to_json(request) if request else None
        )
        response = connection.getresponse()
        return response.status, response.read()


def difference(address: str, request: Request, expected: bytes) -> str | None:
    status, body = ask(address, "/v1/tensor", request)
    if status != 200:
        return f"refused with {status}: {body.decode(errors='replace')}"
    if len(body) != len(expected):
        return f"{len(body)} bytes, not {len(expected)}"
    if body == expected:
        return None
    wrong = [
        i for i, (ours, theirs) in enumerate(zip(body, expected, strict=True)) if ours != theirs
    ]
    start = wrong[0] // 8 * 8
    return (
        f"{len(wrong)} of {len(body)} bytes differ; from byte {start}: "
        f"{body[start : start + 16].hex()}, not {expected[start : start + 16].hex()}"
    )


def count_mismatches(
    oracle: Oracle, engine: str, address: str, count: int, seed: int, version: str | None
) -> int:
    """Under a `version`, seedbed may refuse a request by that field."""
    rng = random.Random(f"{engine} {seed}")
    mismatches = size = lacking = refused = 0
    for _ in range(count):
        try:
            request = oracle.random_request(engine, rng)
            request |= random_steps(rng, request) | ({"version": version} if version else {})
            expected, call = oracle.run(request)
        except LackingError:
            if not version:
                raise
            lacking += 1
            continue
        size += len(expected)
        fault = difference(address, request, expected)
        if fault and version and fault.startswith("refused with 422") and 'version"' in fault:
            refused += 1
        elif fault:
            mismatches += 1
            if mismatches <= MISMATCHES_SHOWN:
                print(f"MISMATCH {to_json(request)}\n  {call}\n  {fault}", flush=True)
    print(f"{engine}: {count} requests, {size} bytes, {mismatches} mismatches", flush=True)
    if version:
        print(f"{version}: of those, the release lacks {lacking} and seedbed refuses {refused}")
    return mismatches + (lacking + refused > count / 2)


def count_misread_calls(
    engine: str, framework: own_calls.Framework, address: str, seed: int
) -> int:
    """With all its arguments a call must match. With fewer, seedbed may refuse it instead."""
    calls = own_calls.calls_for(
        engine, framework, json.loads(ask(address, "/v1/engines")[1])["engines"]
    )
    matches = mismatches = 0
    for call in calls:
        is_compared = False
        for case in own_calls.cases(call, framework, seed):
            fault = difference(address, case.request, case.expected)
            is_compared |= case.is_complete
            if fault and fault.startswith("refused with 4") and not case.is_complete:
                print(f"refused, as it may be: {case.request['op']} for {case.code}")
            elif fault:
                mismatches += 1
                print(f"MISMATCH {to_json(case.request)}\n  {case.code}\n  {fault}", flush=True)
            else:
                matches += 1
        if not is_compared:
            mismatches += 1
            print(f"NOT COMPARED {call.name}: the framework has no such call, or such arguments")
    print(f"{engine}: {len(calls)} own names, {matches} calls match, {mismatches} mismatches")
    return mismatches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", help="the VENV of a VENV_oracle.py beside this file")
    parser.add_argument("--count", type=int, default=1000, help="requests per engine")
    parser.add_argument("--seed", type=int, default=random.randrange(2**32), help="repeats a run")
    parser.add_argument("--release", action="store_true", help="give the installed one as version")
    parser.add_argument("--isa", default="auto")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    print(f"{args.venv}: seed {args.seed}", flush=True)
    with serving(args.binary, args.isa) as address:
        oracle = load(args.venv)
        version = installed_version(args.venv) if args.release else None
        counts = [
            count_mismatches(oracle, e, address, args.count, args.seed, version)
            for e in oracle.ENGINES
        ]
        counts += [
            count_misread_calls(e, own_calls.FRAMEWORKS[e], address, args.seed % 2**31 or 1)
            for e in oracle.ENGINES
            if e in own_calls.FRAMEWORKS and not version
        ]
    return 1 if any(counts) else 0


if __name__ == "__main__":
    sys.exit(main())
