"""Unpacks and packs the JSON, PNG and CHARX files that carry a card and its picture."""

import base64
import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Any, Literal

from tertulia.errors import InputError
from tertulia.exchange.casts.cards import png
from tertulia.files import FILE_BYTES, decode

CardFormat = Literal["json", "png", "charx"]
_JSON_BYTES, _MOST_ASSETS = 8_000_000, 1000
# The specification spells it so.
_EMBEDDED = "embeded://"
_ICON = "assets/icon/images/main.png"
_PICTURES = {png.SIGNATURE: "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIFF": "image/webp"}
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)


@dataclass(frozen=True)
class Package:
    card: dict[str, Any]
    # The picture, stripped of any text that it carried.
    picture: bytes | None = None
    assets: dict[str, bytes] = field(default_factory=dict)


def media_type(picture: bytes) -> str | None:
    return next((kind for start, kind in _PICTURES.items() if picture.startswith(start)), None)


def unpack(file: bytes, source: str) -> Package:
    """Reads a card file. Its content decides the format, whatever its name."""
    try:
        if file.startswith(png.SIGNATURE):
            return Package(_object(_from_png(file)), png.with_texts(file, {}))
        # A CHARX may follow a JPEG in one file.
        if file.startswith(b"PK") or zipfile.is_zipfile(io.BytesIO(file)):
            return _from_charx(file)
        if media_type(file):
            raise InputError("only a PNG picture can carry a card")
        return Package(_object(file))
    except InputError as error:
        raise InputError(f"{source} is not a character card: {error}. Export it again.") from None


def pack(package: Package, card_format: CardFormat) -> bytes:
    card, picture = package.card, package.picture
    if card_format == "json":
        return _bytes(card)
    v2 = card | {"spec": "chara_card_v2", "spec_version": "2.0"}
    v3 = card if card.get("spec") == "chara_card_v3" else _as_v3(card)
    is_png = bool(picture and picture.startswith(png.SIGNATURE))
    if card_format == "png":
        texts = {b"chara": base64.b64encode(_bytes(v2)), b"ccv3": base64.b64encode(_bytes(v3))}
        return png.with_texts(picture if is_png else None, texts)
    assets = dict(package.assets)
    if picture and is_png and not assets:
        icon = {"type": "icon", "uri": _EMBEDDED + _ICON, "name": "main", "ext": "png"}
        others = [each for each in _assets(v3) if each.get("uri") != "ccdefault:"]
        v3, assets = v3 | {"data": v3["data"] | {"assets": [icon, *others]}}, {_ICON: picture}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"card.json": _bytes(v3), **assets}.items():
            archive.writestr(name, content)
    return file.getvalue()


def _as_v3(card: dict[str, Any]) -> dict[str, Any]:
    data = {"group_only_greetings": []} | card["data"]
    return card | {"spec": "chara_card_v3", "spec_version": "3.0", "data": data}


def _bytes(card: dict[str, Any]) -> bytes:
    return json.dumps(card, ensure_ascii=False, indent=2).encode(errors="backslashreplace")


def _from_png(file: bytes) -> bytes:
    text = png.text_in(file, b"ccv3", _JSON_BYTES) or png.text_in(file, b"chara", _JSON_BYTES)
    if not text:
        raise InputError("the picture holds no card data, which chat apps and editors often strip")
    if text.lstrip().startswith(b"{"):
        return text
    try:
        return base64.b64decode(text + b"==", altchars=b"-_")
    except ValueError:
        raise InputError("its card data is damaged") from None


def _from_charx(file: bytes) -> Package:
    files, left = {}, FILE_BYTES * 2
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            for member in members[:_MOST_ASSETS]:
                # Other methods cannot be unpacked a bounded piece at a time.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("its zip is packed by an unusual method")
                with archive.open(member) as content:
                    files[member.filename] = content.read(left + 1)
                if (left := left - len(files[member.filename])) < 0 or members[_MOST_ASSETS:]:
                    raise InputError("it unpacks to over 64 MB or 1,000 files")
    except _BROKEN_ZIP:
        raise InputError("its zip is damaged or encrypted") from None
    if "card.json" not in files:
        raise InputError("its zip has no card.json")
    card = _object(files.pop("card.json"))
    icons = [each for each in _assets(card) if each.get("type") == "icon"]
    icons.sort(key=lambda each: each.get("name") != "main")
    pictures = (files.get(str(each.get("uri")).removeprefix(_EMBEDDED), b"") for each in icons)
    picture = next(filter(media_type, pictures), None)
    if picture and picture.startswith(png.SIGNATURE):
        picture = png.with_texts(picture, {})
    # A name that climbs out of its folder must not be passed on to the next reader.
    safe = {n: f for n, f in files.items() if n[:1] not in "/\\" and ".." not in n and ":" not in n}
    return Package(card, picture, safe)


def _assets(card: dict[str, Any]) -> list[dict[str, Any]]:
    assets = data.get("assets") if isinstance(data := card.get("data"), dict) else None
    return [each for each in assets if isinstance(each, dict)] if isinstance(assets, list) else []


def _object(data: bytes) -> dict[str, Any]:
    if len(data) > _JSON_BYTES:
        raise InputError(f"its text is over {_JSON_BYTES // 10**6} MB")
    try:
        card = json.loads(decode(data, "it"), strict=False)
    except (ValueError, RecursionError, InputError):
        raise InputError("it is not valid JSON, PNG or CHARX") from None
    if not isinstance(card, dict):
        raise InputError("its JSON is not an object")
    return card
