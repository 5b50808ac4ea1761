"""A tree as a picture, with its root at the left."""

from __future__ import annotations

import unicodedata
from html import escape
from typing import Any

from tamis._conventions import FilePath, write_whole

Node = dict[str, Any]

_LETTER, _LINE, _BOX, _GAP, _LONGEST = 7, 52, 42, 36, 44
_HUES = (210, 28, 140, 280, 350, 180, 55, 100)


def _width_of(text: str) -> int:
    return _LETTER * sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _shortened(text: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}…{text[1 - _LONGEST // 2 :]}"


def _described(node: Node, classes: list[str], ends: tuple[float, float]) -> tuple[str, str]:
    """What it predicts, and its colour, which is deeper the surer or the greater that is."""
    rows = f"{node['rows']:,.0f} rows"
    if not classes:
        depth = (node["prediction"] - ends[0]) / (ends[1] - ends[0] or 1)
        return f"{node['prediction']:,.4g} · {rows}", f"hsl({_HUES[0]},70%,{97 - 30 * depth:.0f}%)"
    shares = [count / (sum(node["counts"]) or 1) for count in node["counts"]]
    likeliest = shares.index(max(shares))
    shown = 1 if len(classes) == 2 else likeliest
    colour = f"hsl({_HUES[likeliest % len(_HUES)]},70%,{105 - 28 * shares[likeliest]:.0f}%)"
    return f"{shares[shown]:.1%} {classes[shown]} · {rows}", colour


class Drawing:
    """An SVG picture. A notebook shows it, and `save` writes it."""

    def __init__(self, tree: dict[str, Any], max_depth: int) -> None:
        every: list[Node] = tree["nodes"]
        shown = {i: node for i, node in enumerate(every) if node["depth"] <= max_depth}
        numbers = [0] if tree["classes"] else [node["prediction"] for node in shown.values()]
        texts, colours, widths = {}, {}, [0] * (max_depth + 1)
        children: dict[int, list[int]] = {i: [] for i in shown}
        for i, node in shown.items():
            result, colours[i] = _described(node, tree["classes"], (min(numbers), max(numbers)))
            more = " …" if node["depth"] == max_depth and not node["leaf"] else ""
            texts[i] = _shortened(node["rule"]), _shortened(result) + more
            widths[node["depth"]] = max(widths[node["depth"]], 20 + max(map(_width_of, texts[i])))
            if node["parent"] is not None:
                children[node["parent"]].append(i)
        tops = {i: 4.0 + line * _LINE for line, i in enumerate(i for i in shown if not children[i])}
        height = len(tops) * _LINE
        for i in reversed(shown):
            tops.setdefault(i, (tops[children[i][0]] + tops[children[i][-1]]) / 2 if children[i] else 0)
        lefts = [4 + sum(widths[:depth]) + depth * _GAP for depth in range(max_depth + 1)]
        parts = []
        for i, node in shown.items():
            x, y, width = lefts[node["depth"]], tops[i], widths[node["depth"]]
            parts += [
                f'<path d="M{x + width} {y + _BOX / 2}h{_GAP / 2}V{tops[child] + _BOX / 2}h{_GAP / 2}"'
                ' fill="none" stroke="#888"/>'
                for child in children[i]
            ]
            parts += [
                f'<rect x="{x}" y="{y}" width="{width}" height="{_BOX}" rx="5" fill="{colours[i]}" stroke="#888"/>',
                f'<text x="{x + 8}" y="{y + 17}" font-weight="600">{escape(texts[i][0])}</text>',
                f'<text x="{x + 8}" y="{y + 34}">{escape(texts[i][1])}</text>',
            ]
        right = max(left + width for left, width in zip(lefts, widths, strict=True) if width) + 4
        head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{height}">'
        self.svg = "\n".join([head, '<g font-family="sans-serif" font-size="12">', *parts, "</g></svg>"])

    def save(self, path: FilePath) -> None:
        write_whole(path, self.svg)

    def _repr_svg_(self) -> str:
        return self.svg
