import base64
import struct
import zlib
from io import BytesIO

import pytest
from PIL import Image

from tertulia.errors import InputError
from tests.material.documents.pdfs import pdf_of


def file_of(image, kind="png", **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def opened(picture):
    image = Image.open(BytesIO(base64.b64decode(picture.base64)))
    assert image.get_format_mimetype() == picture.media_type in ("image/png", "image/jpeg")
    return image


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "tiff", "bmp", "avif"])
def test_a_picture_is_scaled(read, kind):
    document = read(file_of(Image.new("RGB", (3136, 100), "red"), kind))
    (picture,) = document.pictures
    assert (document.passages, picture.place, opened(picture).size) == ((), "", (1568, 50))
    assert opened(picture).getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp"])
def test_a_photo_is_upright_and_says_nothing_of_where_it_was_taken(read, kind):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {0x1B: "Elm Street"}
    data = file_of(Image.new("RGB", (40, 20)), kind, exif=exif, comment="Elm Street")
    (picture,) = read(data).pictures
    assert b"Elm Street" in data
    assert b"Elm Street" not in base64.b64decode(picture.base64)
    assert (opened(picture).size, dict(opened(picture).getexif())) == ((20, 40), {})


@pytest.mark.parametrize(("ink", "ground"), [("black", 255), ("white", 51)])
def test_ink_shows_against_what_was_transparent(read, ink, ground):
    image = Image.new("RGBA", (9, 9))
    image.paste(ink, (0, 0, 3, 3))
    assert opened(read(file_of(image)).pictures[0]).getpixel((8, 8)) == (ground,) * 3


def test_deep_greys_are_not_clipped(read):
    image = Image.new("I;16", (2, 1), 65535)
    image.putpixel((0, 0), 32896)
    assert opened(read(file_of(image)).pictures[0]).getpixel((0, 0)) == (128,) * 3


def test_a_tall_screenshot_is_sliced(read):
    pictures = read(file_of(Image.new("L", (800, 4000)))).pictures
    sizes = {each.place: opened(each).size for each in pictures}
    assert sizes == {"part 1": (800, 1568), "part 2": (800, 1568), "part 3": (800, 992)}
    assert len(read(file_of(Image.new("L", (20, 60_160)))).pictures) == 20
    assert "top 50%" in read.warnings[0]


def test_frames_are_pages_or_are_mentioned(read):
    first, *rest = (Image.new("L", (9, 9), level) for level in (0, 99, 200))
    fax, film = (
        file_of(first, kind, save_all=True, append_images=rest) for kind in ("tiff", "gif")
    )
    pages = {each.place: opened(each).getpixel((0, 0))[0] for each in read(fax).pictures}
    assert pages == {"page 1": 0, "page 2": 99, "page 3": 200}
    assert len(read(film).pictures) == len(read.warnings) == 1


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [10_000, 60_000])
def test_a_pixel_bomb_is_refused_from_its_header(read, side):
    data = file_of(Image.new("1", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InputError, match="over the limit of 80,000,000 pixels"):
        read(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_half_a_picture_is_refused(read):
    with pytest.raises(InputError, match="damaged picture"):
        read(file_of(Image.effect_noise((99, 99), 50))[:3000])


def test_scanned_pages_become_pictures(read):
    document = read(pdf_of(["One two three four five six seven eight nine.", "", "3"], {1, 2, 3}))
    assert [picture.place for picture in document.pictures] == ["page 2", "page 3"]
    page = opened(document.pictures[0])
    assert (page.height, page.getpixel((500, 500)), read.warnings) == (1568, (0, 0, 0), [])


def test_scanned_pages_past_the_limit_are_named(read):
    assert len(read(pdf_of([""] * 23, scanned=range(24))).pictures) == 20
    assert "pages 21-23 could not be read" in read.warnings[0]
