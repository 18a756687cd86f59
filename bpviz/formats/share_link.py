"""What follows `#share=` in a link: JSON, compressed with zlib, in URL-safe base 64.

It sits in the fragment, which browsers keep out of requests and so out of server logs.
"""

import base64
import json
import zlib
from typing import Any

from bpviz import limits
from bpviz.errors import InputError
from bpviz.formats.json_text import parse_json
from bpviz.formats.models.model_writing import FORMAT, Document

_DAMAGED = "This share link is damaged or cut short. Ask for it again, and copy all of it."


def pack(model: Document, view: dict[str, Any]) -> str:
    """The code that stands for a model and its view in a link."""
    content = json.dumps({"format": FORMAT, "model": model, "view": view}, separators=(",", ":"))
    advice = "Share the file."
    limits.refuse_above(limits.APP_FILE_BYTES, len(content), "The link would hold", "bytes", advice)
    code = base64.urlsafe_b64encode(zlib.compress(content.encode(), 9)).decode().rstrip("=")
    limits.refuse_above(limits.LINK_CHARACTERS, len(code), "The link needs", "characters", advice)
    return code


def unpack(code: str) -> tuple[Any, Any]:
    """The model and the view in a link's code, both still to be validated."""
    limits.refuse_above(limits.LINK_CHARACTERS, len(code), "The link has", "characters")
    inflater, most = zlib.decompressobj(), limits.APP_FILE_BYTES
    try:
        content = inflater.decompress(base64.urlsafe_b64decode(code + "=="), most + 1)
    except (ValueError, zlib.error):
        raise InputError(_DAMAGED) from None
    if len(content) > most:
        raise InputError(f"This link unpacks to more than the limit of {most:,} bytes.")
    shared = parse_json(content) if inflater.eof else None
    if not isinstance(shared, dict) or "model" not in shared:
        raise InputError(_DAMAGED)
    return shared["model"], shared.get("view", {})
