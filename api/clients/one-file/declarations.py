"""Finds the names that preprocessed C keeps to itself."""

import re
from collections.abc import Iterator

TOKEN = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d[\w.]*|\w+|->|\S""", re.S
)
# Their brackets hold no declarator.
QUALIFIERS = {"__attribute__", "_Alignas", "alignas", "_Atomic", "__typeof__", "__asm__"}


def after_group(tokens: list[str], at: int) -> int:
    """The place after the bracket that closes the one at `at`."""
    depth = 0
    while True:
        depth += (tokens[at] in "([{") - (tokens[at] in ")]}")
        at += 1
        if not depth:
            return at


def outermost(tokens: list[str]) -> Iterator[list[str]]:
    """Each token alone, but whatever is in brackets together."""
    at = 0
    while at < len(tokens):
        end = after_group(tokens, at) if tokens[at] in "([{" else at + 1
        yield tokens[at:end]
        at = end


def declarations(tokens: list[str]) -> Iterator[list[list[str]]]:
    """Those at file scope, without qualifiers' brackets or functions' bodies."""
    parts: list[list[str]] = []
    for part in outermost(tokens):
        last = parts[-1][0] if parts else ""
        if part == [";"] or (part[0] == "{" and last == "(" and ["="] not in parts):
            yield parts
            parts = []
        elif part[0] == "(" and last in QUALIFIERS:
            parts.pop()
        else:
            parts.append(part)


def declarators(parts: list[list[str]]) -> Iterator[str]:
    is_named, last = False, ""
    for part in [*parts, [","]]:
        if not is_named and part[:2] == ["(", "*"]:
            yield next(word for word in part if word.isidentifier() and word != "const")
            is_named = True
        elif not is_named and part[0] in "([=,":
            yield last
            is_named = True
        is_named &= part != [","]
        last = part[0]


def tags_and_enumerators(parts: list[list[str]]) -> Iterator[str]:
    words = [word for part in parts for word in part]
    for at, word in enumerate(words):
        if word in ("struct", "union", "enum") and "{" in words[at + 1 : at + 3]:
            start = words.index("{", at)
            yield from words[at + 1 : start]
            if word == "enum":
                inside = [","] + [
                    p[0] for p in outermost(words[start + 1 : after_group(words, start) - 1])
                ]
                yield from (inside[i + 1] for i in range(len(inside) - 1) if inside[i] == ",")


def private_names(code: str) -> set[str]:
    names: set[str] = set()
    for parts in declarations(TOKEN.findall(re.sub(r"^\s*#.*", "", code, flags=re.M))):
        names.update(tags_and_enumerators(parts))
        if ["static"] in parts or ["typedef"] in parts:
            names.update(declarators(parts))
    return names


def members_used(code: str) -> set[str]:
    return set(re.findall(r"(?:\.|->)\s*([A-Za-z_]\w*)", code))


def renamed(text: str, names: set[str], suffix: str) -> str:
    """Renames them in source text, except where one is a member of a struct."""
    found = list(TOKEN.finditer(text))
    words = [match[0] for match in found]
    members = set()
    for at, word in enumerate(words):
        if word in (".", "->"):
            members.add(at + 1)
        elif word in ("struct", "union") and "{" in words[at + 1 : at + 3]:
            start = words.index("{", at)
            members.update(
                i for i in range(start, after_group(words, start) - 1) if words[i + 1] in ";,[):"
            )
    for at in reversed(range(len(words))):
        if words[at] in names and at not in members:
            text = text[: found[at].end()] + suffix + text[found[at].end() :]
    return text
