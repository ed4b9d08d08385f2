"""A cache of one value."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Value = TypeVar("Value")


class Kept[Value]:
    """The last value made, for as long as its key stays the same."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values.clear()
            self._values[key] = make()
        return self._values[key]
