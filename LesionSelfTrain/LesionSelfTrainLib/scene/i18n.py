"""`_` translates text that users see. The slicer-core wheel has no translations, so there it changes nothing."""

from collections.abc import Callable

try:
    from slicer.i18n import tr
except ImportError:
    tr = str

_: Callable[[str], str] = tr
