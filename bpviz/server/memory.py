"""A cache with room for a class's small models, that a few large ones cannot swell."""

import threading
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from cachetools import LRUCache, cached

from bpviz.limits import KEPT_BYTES, KEPT_ENTRIES

_Key = TypeVarTuple("_Key")
_Value = TypeVar("_Value")


def remembered(
    function: Callable[[*_Key], _Value], size: Callable[[*_Key], int]
) -> Callable[[*_Key], _Value]:
    """Like `lru_cache`, where `size` estimates an entry's bytes. The newest is always kept."""

    @cached(LRUCache(KEPT_BYTES, getsizeof=lambda entry: entry[1]), lock=threading.Lock())
    def entry(*key: *_Key) -> tuple[_Value, int]:
        return function(*key), min(max(size(*key), KEPT_BYTES // KEPT_ENTRIES), KEPT_BYTES)

    return lambda *key: entry(*key)[0]
