"""Rewrites the tables at the end of docs/engines.md from /v1/engines: `make engine-table`."""

from typing import Any

from harness import ROOT, Server

PAGE = ROOT / "docs" / "engines.md"
MARK = "<!-- The rest is made by `make engine-table`. -->\n"


def table_row(engine: str, row: dict[str, Any]) -> str:
    libm = "yes" if row["libm_dtypes"] == row["dtypes"] else ", ".join(row["libm_dtypes"]) or "no"
    cells = [
        f"`{engine}`",
        f"`{row['op']}`",
        ", ".join(f"**{d}**" if d == row["default_dtype"] else d for d in row["dtypes"]),
        f"`{row['call']}`",
        libm,
        row["slice_cost"],
        row["note"] or "",
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def render(server: Server) -> str:
    engines = [e for e in server.get("/v1/engines").json()["engines"] if e["name"] != "philox"]
    text = PAGE.read_text().split(MARK)[0] + MARK
    text += "\n| Engine | Op | Dtypes | Equals | libm | Slice | Note |\n" + "|---" * 7 + "|\n"
    for engine in engines:
        normals = {row["call"] for row in engine["ops"] if row["op"] == "normal"}
        for row in engine["ops"]:
            if row["op"] != "standard_normal" or row["call"] not in normals:
                text += table_row(engine["name"], row)
    text += "\n## Versions, seeding and quirks\n"
    for engine in engines:
        text += f"\n**`{engine['name']}`** equals {engine['reference']}. {engine['quirks']}\n"
        text += f"\n```python\n{engine['seeding']}\n```\n"
    return text


if __name__ == "__main__":
    with Server() as running:
        PAGE.write_text(render(running))
