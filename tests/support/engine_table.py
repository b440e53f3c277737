"""Writes the manual's table of engines from /v1/engines: `make engine-table`."""

from typing import Any

from harness import ROOT, Server

PAGE = ROOT / "docs" / "engines.md"
START, END = "<!-- Made by `make engine-table`. -->\n", "<!-- End of the made part. -->\n"

# For each engine, its page and the code that a user would have in front of them.
CODE = {
    "torch": ("torch", "`torch.manual_seed(42); torch.randn(4)`"),
    "torch-2.6": ("torch", "The same in an [older PyTorch](engines/torch.md)"),
    "torch-cuda": ("torch-cuda", '`torch.manual_seed(42); torch.randn(4, device="cuda")`'),
    "webui-nv": ("webui-nv", 'No code: the Stable Diffusion web UI, with random source "NV"'),
    "numpy": ("numpy", "`np.random.default_rng(42).normal(size=4)`"),
    "numpy-legacy": ("numpy", "`np.random.seed(42); np.random.randn(4)`, or `RandomState(42)`"),
    "python": ("python", "`random.seed(42); random.random()`"),
    "jax": ("jax", "`jax.random.normal(jax.random.key(42), (4,))`, or `PRNGKey(42)`"),
    "jax-0.4": ("jax", "The same before JAX 0.5"),
    "tensorflow": ("tensorflow", "`tf.random.set_seed(42); tf.random.normal([4])`"),
    "tensorflow-stateless": ("tensorflow", "`tf.random.stateless_normal([4], seed=[42, 1])`"),
    "tensorflow-generator": ("tensorflow", "`tf.random.Generator.from_seed(42).normal([4])`"),
    "paddle": ("paddle", "`paddle.seed(42); paddle.randn([4])`"),
    "mindspore": ("mindspore", "`ms.set_seed(42); initializer(Normal(1.0), [4]).init_data()`"),
    "onnxruntime": ("onnxruntime", '`make_node("RandomNormal", [], ["y"], shape=[4], seed=42.0)`'),
}
# What the request for that code needs beside the engine and the seed.
MORE_FIELDS = {
    "tensorflow-stateless": '`"seed2":1`',
    "mindspore": '`"key_path":[{"initializer":0}]` and `std`',
}
# How a later draw is reached, where `after` is not the only way.
LATER_DRAWS = {
    "jax": "`key_path`",
    "jax-0.4": "`key_path`",
    "tensorflow-stateless": "Other seeds",
    "mindspore": "`key_path`",
    "onnxruntime": "A slice of a longer draw",
}

Engine = dict[str, Any]


def framework_engines(server: Server) -> list[Engine]:
    """In the order of CODE, which must know each."""
    listed = server.get("/v1/engines").json()["engines"]
    engines = [engine for engine in listed if engine["name"] not in ("philox", "ars")]
    return sorted(engines, key=lambda engine: list(CODE).index(engine["name"]))


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in [heads, *rows]]
    return f"| {lines[0]} |\n{'|---' * len(heads)}|\n" + "".join(f"| {x} |\n" for x in lines[1:])


def choice_row(engine: Engine) -> list[str]:
    name = engine["name"]
    page, code = CODE[name]
    more = f" with {MORE_FIELDS[name]}" if name in MORE_FIELDS else ""
    later = LATER_DRAWS.get(name, "`after`")
    assert ("`after`" in later) == engine["after"], name
    return [code, f"[`{name}`](engines/{page}.md){more}", engine["reference"], later]


def render(server: Server) -> str:
    text = PAGE.read_text()
    rows = [choice_row(engine) for engine in framework_engines(server)]
    choices = table(
        ["If the code says", "Use the engine", "It equals", "For a later draw, give"], rows
    )
    return f"{text.split(START)[0]}{START}\n{choices}\n{END}{text.split(END)[1]}"


if __name__ == "__main__":
    with Server() as running:
        PAGE.write_text(render(running))
