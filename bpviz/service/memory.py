"""A cache with room for a class's small models, that a few large ones cannot swell."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

_Key = TypeVarTuple("_Key")
_Value = TypeVar("_Value")

_MOST_KEPT = 128
_ROOM = 200_000_000


def remembered(
    function: Callable[[*_Key], _Value], size: Callable[[*_Key], int]
) -> Callable[[*_Key], _Value]:
    """Like `lru_cache`, where `size` estimates an entry's bytes. The newest is always kept."""
    kept: OrderedDict[tuple[*_Key], tuple[_Value, int]] = OrderedDict()
    lock, used = threading.Lock(), 0

    def recall(*key: *_Key) -> _Value:
        nonlocal used
        with lock:
            if entry := kept.get(key):
                kept.move_to_end(key)
                return entry[0]
        entry = function(*key), size(*key)
        with lock:
            if kept.setdefault(key, entry) is entry:
                used += entry[1]
            while len(kept) > _MOST_KEPT or (used > _ROOM and len(kept) > 1):
                used -= kept.popitem(last=False)[1][1]
        return entry[0]

    return recall
