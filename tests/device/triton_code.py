"""Compiles the Triton kernels for an NVIDIA and an AMD card, with none present, and reads the code.
The interpreter never fuses, so only this shows that nothing is fused."""

import re
import sys
from typing import Any
from unittest import mock

import torch
import triton
import triton.language as tl
from seedbed._default import default_source
from seedbed._request import array_request
from seedbed.torch._card import elementary, kernel, launch, trial
from triton.backends.compiler import GPUTarget

TARGETS = {"sm_90": GPUTarget("cuda", 90, 32), "gfx942": GPUTarget("hip", "gfx942", 64)}
INEXACT = {
    "sm_90": r"\b(?:fma|mad)\.[\w.]*f(?:16|32|64)|\.ftz|\.approx|div\.full",
    "gfx942": r"\bv_(?:pk_)?(?:fma|mad|mac)\w*_(?:f16|f32|f64)|\bv_(?:rcp|rsq|sqrt)_f",
}


def compiled(job: launch.Job, **options: Any) -> Any:
    """What the job's own launch would run."""
    made, run = [], kernel.draw.run

    def only_compile(*arguments: Any, **keywords: Any) -> None:
        made.append(run(*arguments, **keywords | options | {"warmup": True}))

    with mock.patch.object(kernel.draw, "run", only_compile):
        job.run()
    return made[0]


def job_for(name: str, dtype: Any, flat: bool) -> launch.Job:
    result = next(trial.requests_for(launch.Variant(name, dtype, flat)))
    return launch.Job(launch.recipe_of(result), torch.empty(result.shape, dtype=dtype))


def without_divisions(a, b):  # type: ignore[no-untyped-def]
    return tl.maximum(a, b)


def without_roots(x):  # type: ignore[no-untyped-def]
    return tl.abs(x)


def check_target(target: str) -> None:
    language = "ptx" if target == "sm_90" else "amdgcn"
    for name in trial.TRIALS:
        dtypes = [torch.bfloat16, torch.float32] if name == "normal" else [torch.float16]
        dtypes = {"wide_randint": [torch.int64], "bits": [torch.uint8]}.get(name, dtypes)
        for dtype in dtypes:
            code = compiled(job_for(name, dtype, flat=True)).asm
            assert not re.search(r"fmuladd|\b(contract|afn|arcp|fast|fpmath)\b", code["llir"]), name
            assert re.search(r"st\.global\.v[24]|global_store_dwordx[24]", code[language]), name
            if target == "sm_90" or name == "uniform":
                assert not re.search(INEXACT[target], code[language]), name
    assert re.search(
        INEXACT[target],
        compiled(job_for("uniform", torch.float16, True), enable_fp_fusion=True).asm[language],
    )

    # A request unlike the trial's must run the very code that the trial ran.
    tried = compiled(job_for("normal", torch.float32, flat=False))
    small = default_source()._open(array_request({"op": "normal", "shape": 16, "seed": 1}))
    assert compiled(launch.Job(launch.recipe_of(small), torch.empty(17)[1:])) is tried
    print(f"{target}: every kernel compiles, stores vectors, and may not fuse", flush=True)


def check_amd_without_divisions() -> None:
    """AMD's exact division and square root are made of fused steps, so they are left out here."""
    for name in ("normal", "log_normal", "truncated", "wide_truncated", "from_bound"):
        code = compiled(job_for(name, torch.float16, flat=True)).asm["amdgcn"]
        assert "_mul_f" in code and not re.search(INEXACT["gfx942"], code), name
    print("gfx942: nothing is fused outside division and the square root")


def main(target: str, *how: str) -> None:
    driver = mock.Mock(get_current_device=lambda: 0, get_current_target=lambda: TARGETS[target])
    triton.runtime.driver.set_active(driver)
    if how:
        for module in (elementary, kernel):
            vars(module).update(
                divide=triton.jit(without_divisions), root=triton.jit(without_roots)
            )
        check_amd_without_divisions()
    else:
        check_target(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
