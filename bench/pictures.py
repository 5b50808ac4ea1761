"""Shrinking made-up 12-megapixel photos."""

import shutil
import tempfile
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from harness import Race, peak_of, race, workload

SIZE = (512, 512)


def photo() -> Image.Image:
    """Detail at every scale, and grain, so that its JPEG takes about 3 MB as a phone's does."""
    rng = np.random.default_rng(0)
    cells = rng.normal(128, 3, (3000, 4000, 1)).astype("float32")
    for width, strength in ((8, 0.7), (60, 0.3), (400, 0.15), (1600, 0.08)):
        layer = Image.fromarray(rng.integers(0, 256, (width * 3 // 4, width, 3), dtype="uint8"))
        cells = cells + strength * (np.asarray(layer.resize((4000, 3000)), "float32") - 128)
    return Image.fromarray(cells.clip(0, 255).astype("uint8"))


def shrink(path: Path, *, drafts: bool) -> None:
    """With `drafts`, Pillow too decodes at a fraction of the size."""
    with Image.open(path) as picture:
        if drafts:
            picture.thumbnail(SIZE, Image.Resampling.LANCZOS)
        ImageOps.exif_transpose(picture, in_place=True)
        picture.thumbnail(SIZE, Image.Resampling.LANCZOS)
        picture.convert("RGB").save(path.parent.parent / path.name, quality=90, subsampling="4:4:4")


@workload("Command", small=4, large=100)
def images(rows: int) -> Race:
    """Shrinking photos of 12 megapixels; the peer has two processes already started."""
    with tempfile.TemporaryDirectory() as name, get_context("fork").Pool(2) as pool:
        folder = Path(name)
        photo().save(folder / "photo.jpg", quality=90)

        def fill(count: int) -> list[Path]:
            (folder / str(count)).mkdir()
            for number in range(count):
                (folder / f"{count}/{number}.jpg").hardlink_to(folder / "photo.jpg")
            return sorted((folder / str(count)).iterdir())

        def ours(count: int) -> float:
            shutil.rmtree(folder / "out", ignore_errors=True)
            return peak_of("tamis", "images", folder / str(count), "-o", folder / "out", "--fit", "512x512")

        def agree(*_: object) -> None:
            found, expected = (np.asarray(Image.open(folder / each), float) for each in ("out/0.jpg", "0.jpg"))
            assert abs(found - expected).mean() < 4

        paths, _ = fill(rows), fill(4 * rows)
        peers = {
            "Pillow": lambda: pool.map(partial(shrink, drafts=False), paths),
            "Pillow, decoding in draft": lambda: pool.map(partial(shrink, drafts=True), paths),
        }
        outcome = race(lambda: ours(rows), peers, agree)
        outcome.notes.append(f"peak memory {ours(rows):.0f} MB, and {ours(4 * rows):.0f} MB for 4 times as many")
        return outcome
