"""`tamis images`, against Pillow. The pictures are made up."""

import os
import subprocess

import numpy as np
import pillow_heif
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageCms, ImageOps


def gradient(width=600, height=400):
    y, x = np.mgrid[:height, :width]
    return Image.fromarray(np.dstack([255 * x / width, 255 * y / height, 128 + 100 * np.sin(x / 90)]).astype("uint8"))


def noise(width=300, height=300):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), dtype="uint8"))


@pytest.fixture
def put(shell):
    def save(name, picture, **options):
        path = shell.folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture) if isinstance(picture, bytes) else picture.save(path, **options)
        return path

    return save


def convert(shell, *flags):
    return shell.json("images", "in", "-o", "out", *flags)


def pixels(shell, name):
    with Image.open(shell.folder / "out" / name) as picture:
        return np.asarray(picture).astype(float)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_comes_out_upright_and_without_its_location(shell, put, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif.get_ifd(0x8825)[2] = (31.0, 14.0, 0.0)
    with Image.open(put("a.jpg", gradient(), exif=exif, quality=95)) as saved:
        upright = ImageOps.exif_transpose(saved)
    convert(shell, "--fit", "90x90")
    assert abs(pixels(shell, "a.jpg") - ImageOps.contain(upright, (90, 90))).mean() < 2.5
    assert b"Exif" not in (shell.folder / "out/a.jpg").read_bytes()
    convert(shell, "--box", "10,20,100,50", "--format", "png")
    assert abs(pixels(shell, "a.png") - upright.crop((10, 20, 110, 70))).max() <= 2


def test_lab_and_a_spare_band_keep_their_colours_when_shrunk(shell, put):
    blue = (40, 60, 200)
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    put("lab.tif", ImageCms.profileToProfile(Image.new("RGB", (96, 64), blue), *profiles, outputMode="LAB"))
    put("spare.tif", Image.new("RGBX", (96, 64), (*blue, 40)))
    put("clear.tif", Image.new("RGBA", (96, 64), (*blue, 40)))
    convert(shell, "--fit", "48x48")
    assert abs(pixels(shell, "lab.png") - blue).max() < 4
    assert pixels(shell, "spare.png")[0, 0].tolist() == list(blue)
    assert pixels(shell, "clear.png")[0, 0, 3] == 40


def test_a_heic_in_display_p3_becomes_srgb_and_one_in_hdr_is_refused(shell, put):
    """Display P3's (200, 80, 60) is sRGB's (216, 69, 50), by the matrices of their primaries."""
    picture = pillow_heif.from_pillow(Image.new("RGB", (64, 64), (200, 80, 60)))
    for name, primaries, transfer in [("srgb", 1, 13), ("p3", 12, 13), ("hdr", 9, 16)]:
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
        put(f"{name}.heic", picture, quality=95, full_range_flag=1, **codes)
    assert shell.attempt("images", "in", "-o", "out", "--format", "png").returncode == 1
    assert_allclose(pixels(shell, "srgb.png")[9, 9], [200, 80, 60], atol=3)
    assert_allclose(pixels(shell, "p3.png")[9, 9], [216, 69, 50], atol=3)
    assert "HDR" in (shell.folder / "out/images.csv").read_text()


def test_colour_models_become_eight_bit_srgb(shell, put):
    put("cmyk.jpg", Image.new("CMYK", (20, 20), (0, 255, 255, 0)))
    put("deep.png", Image.fromarray(np.full((20, 20), 128 * 257, "uint16")))
    put("palette.gif", Image.new("RGB", (20, 20), (10, 200, 30)))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"TEMP").replace(b"bXYZ", b"rXYZ").replace(b"TEMP", b"bXYZ")
    put("profiled.png", Image.new("RGB", (20, 20), (200, 0, 0)), icc_profile=swapped)
    convert(shell, "--fit", "10x10", "--format", "png")
    assert_allclose(pixels(shell, "cmyk.png")[5, 5], [230, 25, 30], atol=30)
    for name, colour in (("deep", [128] * 3), ("palette", [10, 200, 30]), ("profiled", [0, 0, 200])):
        assert_allclose(pixels(shell, f"{name}.png")[5, 5, :3], colour, atol=3)


def test_transparency_stays_or_shows_the_background(shell, put):
    put("a.png", Image.new("RGBA", (40, 20), (255, 0, 0, 0)))
    convert(shell)
    assert (pixels(shell, "a.png")[..., 3] == 0).all()
    convert(shell, "--format", "jpeg")
    assert (pixels(shell, "a.jpg") > 250).all()
    convert(shell, "--background", "0,0,255", "--fit", "20x20", "--pad")
    assert (pixels(shell, "a.png") == np.full((20, 20, 3), [0, 0, 255])).all()


def test_fit_never_enlarges_and_crops_take_the_centre_or_the_subject(shell, put):
    picture = Image.new("RGB", (900, 300), "grey")
    picture.paste(noise(200, 200), (680, 50))
    put("a.png", picture)
    convert(shell, "--fit", "2000x2000", "--grey")
    assert pixels(shell, "a.png").shape == (300, 900)
    convert(shell, "--crop", "100x100")
    assert (pixels(shell, "a.png") == np.full((100, 100, 3), 128)).all()
    convert(shell, "--crop", "100x100", "--focus", "attention")
    assert pixels(shell, "a.png").std() > 5


@pytest.mark.parametrize("extension", ["jpg", "webp"])
def test_quality_falls_to_fit_a_size(shell, put, extension):
    put("a.png", noise())
    convert(shell, "--format", extension, "--max-bytes", "40KB")
    assert 35_000 < (shell.folder / f"out/a.{extension}").stat().st_size <= 40 * 1024
    assert "even at quality" in shell.refusal("images", "in", "-o", "out", "--format", extension, "--max-bytes", 500)


def test_the_list_has_every_file_and_the_summary_its_channels(shell, put):
    put("猫/a[1].png", gradient(60, 40))
    put("dog/deep/=b.png", noise(30, 30))
    put("dog/notes.txt", b"")
    put("dog/._b.png", b"")
    summary = convert(shell)
    cells = np.vstack([pixels(shell, name).reshape(-1, 3) for name in ("猫/a[1].png", "dog/deep/=b.png")]) / 255
    assert_allclose([summary["mean"], summary["sd"]], [cells.mean(axis=0), cells.std(axis=0)])
    listed = shell.table("out/images.csv")[["label", "input_width", "height"]]
    assert listed.to_numpy().tolist() == [["deep", 30, 30], ["猫", 60, 40]]
    assert summary["other_files"] == 1


def test_broken_and_huge_pictures_stop_nothing(shell, put):
    whole = put("good.jpg", noise()).read_bytes()
    put("cut.jpg", whole[: len(whole) // 2])
    put("empty.png", b"")
    put("drawing.png", b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>")
    put("huge.png", Image.new("1", (11_000, 11_000)))
    assert "4 pictures could not" in shell.refusal("images", "in", "-o", "out")
    errors = shell.table("out/images.csv").set_index("input")["error"]
    assert "cut short" in errors["cut.jpg"]
    assert "--max-pixels" in errors["huge.png"]
    assert sorted(os.listdir(shell.folder / "out")) == [".tamis-images", "good.jpg", "images.csv"]


def test_no_two_inputs_share_an_output_and_no_other_file_is_replaced(shell, put):
    for name in ("a.png", "a.jpg", "A.png", "a.jpg.png", "b.png"):
        put(name, noise(9, 9))
    (shell.folder / "out").mkdir()
    shell.save("mine", "out/b.png")
    assert "in the way" in shell.refusal("images", "in", "-o", "out", "--format", "png")
    assert shell.table("out/images.csv")["output"].str.lower().nunique() == 4
    assert (shell.folder / "out/b.png").read_text() == "mine"
    put("cats/c.png", noise(9, 9))
    for place in ("in", ".", "in/cats"):
        assert "originals" in shell.refusal("images", "in", "-o", place)


def test_a_rerun_skips_what_is_done_with_the_same_settings(shell, put):
    for name in "abc":
        put(f"{name}.png", gradient(60, 40))
    (shell.folder / "in/loop").symlink_to(".")

    def written(*flags):
        return shell.json("images", "in", "-o", "in/small", *flags)["written"]

    assert [written(), written()] == [3, 0]
    put("a.png", noise(9, 9))
    (shell.folder / "in/small/b.png").unlink()
    assert [written(), written("--grey")] == [2, 3]


def test_other_commands_do_not_load_libvips():
    loaded = subprocess.run(
        ["tamis", "steps"], env={**os.environ, "LD_DEBUG": "files"}, capture_output=True, text=True
    ).stderr
    assert "libtbb" in loaded
    assert "vips" not in loaded


def test_pixels_of_unknown_range_are_refused_and_an_edited_output_stays(shell, put):
    put("a.png", noise(9, 9))
    convert(shell)
    shell.save("mine", "out/a.png")
    put("floats.tif", Image.fromarray(np.full((9, 9), 0.5, "float32")))
    message = shell.refusal("images", "in", "-o", "out")
    assert "in the way" in message
    assert "range is not known" in message


def test_a_tiff_in_ycbcr_is_refused_unless_it_holds_a_jpeg(shell, put):
    put("plain.tif", gradient().convert("YCbCr"))
    put("packed.tif", gradient().convert("YCbCr"), compression="jpeg")
    shell.attempt("images", "in", "-o", "out")
    assert "YCbCr" in (shell.folder / "out/images.csv").read_text()
    assert not (shell.folder / "out/plain.png").exists()
    assert_allclose(pixels(shell, "packed.png"), np.asarray(gradient()), atol=8)
