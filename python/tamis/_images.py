from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from tamis import _core
from tamis._conventions import CoreErrors, FilePath, threads_of

__all__ = ["images"]


def _joined(numbers: str | Sequence[int] | None, separator: str) -> str | None:
    return numbers if numbers is None or isinstance(numbers, str) else separator.join(map(str, numbers))


def images(
    folder: FilePath,
    output: FilePath,
    *,
    box: Sequence[int] | None = None,
    fit: Sequence[int] | None = None,
    pad: bool = False,
    crop: Sequence[int] | None = None,
    focus: str | None = None,
    grey: bool = False,
    background: Sequence[int] | None = None,
    format: str | None = None,
    quality: int = 90,
    max_bytes: int | str | None = None,
    max_pixels: int | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Resizes, crops and converts a tree of pictures into another, as `tamis images` does.

    It returns the counts, and each channel's `mean` and `sd`. If some pictures fail, it converts the others and then
    raises. images.csv in the output has a row for each.

    Parameters
    ----------
    folder, output : path
    box : (x, y, width, height)
        First cut out this part.
    fit : (width, height)
        Shrink to lie within this size.
    pad : bool
        Then fill the rest of that size.
    crop : (width, height)
        Scale to cover this size, and cut off the rest.
    focus : {"centre", "attention"}
        What a crop keeps.
    grey : bool
        One channel.
    background : (red, green, blue)
        The colour of padding, and behind transparency.
    format : {"jpeg", "png", "webp"}
        By default, each keeps its own.
    quality : int
        Of JPEG and WebP, from 1 to 100.
    max_bytes : int or str
        Lower the quality to fit a size, such as "50KB".
    max_pixels : int
        Refuse a picture with more.

    Examples
    --------
    >>> tamis.images("photos", "small", fit=(224, 224), pad=True)  # doctest: +SKIP
    """
    words = {
        "box": _joined(box, ","),
        "fit": _joined(fit, "x"),
        "crop": _joined(crop, "x"),
        "background": _joined(background, ","),
        "max_bytes": None if max_bytes is None else str(max_bytes),
        "max_pixels": max_pixels,
        "focus": focus,
        "format": format,
        "quality": quality,
        "pad": bool(pad),
        "grey": bool(grey),
    }
    given = {name: value for name, value in words.items() if value is not None}
    with CoreErrors():
        return dict(json.loads(_core.convert_images(folder, output, given, threads_of(threads))))
