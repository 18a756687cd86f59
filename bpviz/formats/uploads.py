"""A file as the browser sends it: in base 64."""

import base64

from bpviz import limits
from bpviz.errors import InputError


def uploaded(content: str) -> bytes:
    """The bytes of an uploaded file, if it is within the app's limit."""
    try:
        data = base64.b64decode(content)
    except ValueError:
        raise InputError("The file did not arrive whole; open it again.") from None
    limits.refuse_above(limits.APP_FILE_BYTES, len(data), "The file has", "bytes")
    return data
