"""Pictures as a model takes them: upright, small enough, and with nothing but their pixels."""

import base64
import warnings
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import cast

from PIL import Image, ImageOps, ImageStat

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.room.documents import Picture

# Our own limit is lower, and refuses with a message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

LONG_SIDE = 1_568
# A picture that is more times as tall as wide is sliced. A phone's screen is not.
_TALL = 2.5
# Slices overlap, so that a line of text is whole in one of them.
_OVERLAP = 64
_PNG_BYTES = 600_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF")


def read_pictures(data: bytes, name: str, warn: Callable[[str], None]) -> list[Picture]:
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.format == "TIFF" and getattr(image, "is_animated", False):
                return _pages(image, name, warn)
            if image.format != "MPO" and getattr(image, "is_animated", False):
                warn(f"{name} is animated, and only its first frame was read.")
            is_photo = image.format in ("JPEG", "MPO")
            image.draft(None, (LONG_SIDE, LONG_SIDE))
            slices = _slices(_flat(image), name, warn)
    except Image.DecompressionBombError:
        raise InputError(
            f"{name} is over the limit of {limits.PIXELS:,} pixels. Scale it down."
        ) from None
    except Exception:  # Each decoder has errors of its own.
        raise InputError(f"{name} is a damaged picture. Download or export it again.") from None
    pictures = [encoded(each, "", is_photo=is_photo) for each in slices]
    if len(pictures) == 1:
        return pictures
    return [replace(each, place=f"part {number}") for number, each in enumerate(pictures, 1)]


def encoded(image: Image.Image, place: str, *, is_photo: bool = False) -> Picture:
    image.thumbnail((LONG_SIDE, LONG_SIDE), Image.Resampling.LANCZOS)
    image.info = {}
    kind, file = "png", BytesIO()
    if not is_photo:
        image.save(file, kind, compress_level=3)
    if is_photo or file.tell() > _PNG_BYTES:
        image.save(file := BytesIO(), kind := "jpeg", quality=85)
    return Picture(place, f"image/{kind}", base64.b64encode(file.getvalue()).decode())


def _pages(image: Image.Image, name: str, warn: Callable[[str], None]) -> list[Picture]:
    pages: list[Picture] = []
    for index in range(limits.PICTURES + 1):
        try:
            image.seek(index)
        except EOFError:
            break
        if index == limits.PICTURES:
            warn(f"Only the first {index} pages of {name} were read. Split it to attach the rest.")
        else:
            pages.append(encoded(_flat(image), f"page {index + 1}"))
    return pages


def _flat(image: Image.Image) -> Image.Image:
    """An upright copy in RGB, on a ground that its content shows against."""
    if image.width * image.height > limits.PIXELS:
        raise Image.DecompressionBombError
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Converting would clip deep greys to white.
        image = image.convert("F")
        brightest = cast(float, image.getextrema()[1])
        image = image.point(lambda level: level * (255 / (brightest or 1)))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    shown = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_pale = shown.count[0] and shown.extrema[0][0] > 200
    ground = Image.new("RGB", image.size, "#333" if is_pale else "white")
    ground.paste(image, mask=image)
    return ground


def _slices(image: Image.Image, name: str, warn: Callable[[str], None]) -> list[Image.Image]:
    width, height = image.size
    if height <= max(LONG_SIDE, _TALL * width):
        return [image]
    side = max(width, LONG_SIDE)
    tops = range(0, height - _OVERLAP, side - _OVERLAP)
    if len(tops) > limits.PICTURES:
        share = tops[limits.PICTURES] / height
        warn(f"Only the top {share:.0%} of {name} was read. Split it to attach the rest.")
    return [image.crop((0, top, width, min(top + side, height))) for top in tops[: limits.PICTURES]]
