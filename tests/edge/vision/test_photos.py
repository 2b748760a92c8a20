import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from edge.errors import FileError
from edge.vision.photos import list_photos, read_photo

RED, GREEN, BLUE, YELLOW = (200, 30, 30), (30, 200, 30), (30, 30, 200), (220, 220, 30)


@pytest.fixture
def upright():
    return Image.fromarray(np.uint8([[RED, GREEN], [BLUE, YELLOW]]).repeat(48, axis=0).repeat(32, axis=1))


def assert_same(rgb, image):
    assert rgb.shape == np.shape(image)
    assert np.abs(rgb.astype(int) - np.asarray(image)).mean() < 5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_turn_is_undone(upright, orientation, suffix, tmp_path):
    exif = Image.Exif()
    exif[274] = orientation
    upright.save(tmp_path / f"a.{suffix}", exif=exif)
    expected = upright.copy()
    expected.getexif()[274] = orientation
    expected = ImageOps.exif_transpose(expected)

    photo = read_photo(tmp_path / f"a.{suffix}")
    assert_same(photo.rgb, expected)
    assert photo.size_wh == expected.size


def test_a_wrongly_typed_exif_tag_does_not_stop_the_turn(upright, tmp_path):
    tags = struct.pack("<HHIHH", 274, 3, 1, 6, 0) + struct.pack("<HHI4s", 282, 2, 3, b"72\0\0")
    upright.save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4))
    assert_same(read_photo(tmp_path / "a.jpg").rgb, upright.transpose(Image.Transpose.ROTATE_270))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_exif_that_is_noise_is_ignored(upright, suffix, tmp_path):
    upright.save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0not a TIFF header")
    assert_same(read_photo(tmp_path / f"a.{suffix}").rgb, upright)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "CMYK", {}),
        ("a.JPG", "RGB", {"progressive": True}),
        ("really-png.jpg", "RGB", {"format": "PNG"}),
        ("สุก ناضج 熟.png", "RGBA", {}),
        ("a.bmp", "RGB", {}),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}),
    ],
)
def test_other_forms_read_as_the_clean_one(upright, name, mode, options, tmp_path):
    upright.convert(mode).save(tmp_path / name, **options)
    assert_same(read_photo(tmp_path / name).rgb, upright)


def test_palette_grey_and_16_bit(upright, tmp_path):
    grey = upright.convert("L")
    upright.quantize(4).save(tmp_path / "palette.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert_same(read_photo(tmp_path / "palette.png").rgb, upright)
    assert_same(read_photo(tmp_path / "deep.png").rgb, grey.convert("RGB"))


def test_transparency_is_laid_on_white(tmp_path):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "a.png")
    assert read_photo(tmp_path / "a.png").rgb.min() == 255


def test_a_large_jpeg_is_decoded_small_but_knows_its_size(tmp_path):
    Image.new("RGB", (4032, 3024), RED).save(tmp_path / "a.jpg")
    photo = read_photo(tmp_path / "a.jpg")
    assert (photo.rgb.shape, photo.size_wh) == ((756, 1008, 3), (4032, 3024))


def png_claiming(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIB4B", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT")
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"<html>Not found</html>", "not a photo"),
        (png_claiming(64, 64), "damaged"),
        (png_claiming(9_000, 9_000), "or 80 for others"),
        (png_claiming(17_000, 17_000), "250 megapixels"),
        (png_claiming(90_000, 90_000), "250 megapixels"),
    ],
    ids=["empty", "text", "cut short", "large for a PNG", "large", "huge"],
)
def test_bad_files_are_refused_by_cause(content, cause, tmp_path):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(FileError, match=f"a.png: .*{cause}"):
        read_photo(tmp_path / "a.png")


def test_listing_skips_clutter_and_counts_naturally(tmp_path):
    for name in ["10.jpg", "2.JPEG", "._2.jpg", ".DS_Store", "Thumbs.db", "__MACOSX/2.jpg", "more/1.heic"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "more" / "loop").symlink_to(tmp_path)
    assert [p.relative_to(tmp_path).as_posix() for p in list_photos(tmp_path)] == [
        "2.JPEG",
        "10.jpg",
        "more/1.heic",
    ]


def test_real_files(data):
    turned = [read_photo(path) for path in list_photos(data / "formats" / "exif")]
    for photo in turned:
        assert photo.size_wh == (1200, 1800)
        assert_same(photo.rgb, turned[0].rgb)
    others = {path.name: read_photo(path) for path in list_photos(data / "formats" / "images")}
    assert others["iphone.heic"].size_wh == (3024, 4032)
    assert len(others) == 10
    assert all(photo.rgb.dtype == np.uint8 and np.ptp(photo.rgb) for photo in others.values())


@pytest.mark.parametrize(("turn", "size"), [(1, (160, 153)), (6, (153, 160))])
def test_a_nearly_square_jpeg_keeps_its_sides_when_decoded_small(turn, size, tmp_path):
    exif = Image.Exif()
    exif[274] = turn
    Image.new("RGB", (160, 153)).save(tmp_path / "a.jpg", exif=exif)
    photo = read_photo(tmp_path / "a.jpg", detail_px=1)
    assert (photo.rgb.shape, photo.size_wh) == ((20, 20, 3), size)


def test_a_phones_largest_jpeg_is_read_whatever_limit_pillow_has(upright, tmp_path, monkeypatch):
    assert Image.MAX_IMAGE_PIXELS < 100_000_000
    upright.save(tmp_path / "a.jpg")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert_same(read_photo(tmp_path / "a.jpg").rgb, upright)
    assert Image.MAX_IMAGE_PIXELS == 10


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# A profile in which the first channel is green and the second red.
SWAPPED = SRGB.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "RGB"), ("a.png", "RGBA"), ("a.png", "P"), ("a.webp", "RGB"), ("a.tif", "RGB")],
)
def test_a_colour_profile_is_applied(upright, name, mode, tmp_path):
    stored = Image.fromarray(np.asarray(upright)[..., [1, 0, 2]])
    stored.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name, icc_profile=SWAPPED)
    assert_same(read_photo(tmp_path / name).rgb, upright)


@pytest.mark.parametrize(
    ("mode", "profile"), [("RGB", SRGB), ("RGB", b"damaged"), ("L", SWAPPED)], ids=range(3)
)
def test_srgb_or_an_unusable_profile_changes_no_pixel(upright, mode, profile, tmp_path):
    upright.convert(mode).save(tmp_path / "a.png", icc_profile=profile)
    assert np.array_equal(read_photo(tmp_path / "a.png").rgb, upright.convert(mode).convert("RGB"))
