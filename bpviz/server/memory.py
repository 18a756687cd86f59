"""A cache with room for a class's small models, that a few large ones cannot swell."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar, TypeVarTuple

from cachetools import LRUCache

from bpviz.limits import KEPT_BYTES, KEPT_ENTRIES

_Key = TypeVarTuple("_Key")
_Value = TypeVar("_Value")


class Remembered(Generic[_Value, *_Key]):
    """Like `lru_cache`, where `size` estimates an entry's bytes. The newest is always kept."""

    def __init__(self, function: Callable[[*_Key], _Value], size: Callable[[*_Key], int]) -> None:
        self._function, self._size, self._lock = function, size, threading.Lock()
        self._entries = LRUCache[tuple[*_Key], tuple[_Value, int]](KEPT_BYTES, lambda e: e[1])

    def __call__(self, *key: *_Key) -> _Value:
        """What the function returns."""
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else self.keep(self._function(*key), *key)

    def keep(self, value: _Value, *key: *_Key) -> _Value:
        """Take this for what the function returns, unless that is known already."""
        size = min(max(self._size(*key), KEPT_BYTES // KEPT_ENTRIES), KEPT_BYTES)
        with self._lock:
            return self._entries.setdefault(key, (value, size))[0]
