"""The one cache. A key must hold everything that its value depends on."""

from collections.abc import Callable, Hashable
from typing import Any


class Cache:
    """Values by key. With a `size`, only that many of the most recently used are kept."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size
        self._values: dict[Hashable, Any] = {}

    def get[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._values:
            if len(self._values) == self._size:  # first, so that two large values are never held at once
                del self._values[next(iter(self._values))]
            self._values[key] = compute()
        elif self._size:
            self._values[key] = self._values.pop(key)
        value: Value = self._values[key]
        return value
