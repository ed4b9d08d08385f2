"""Let one program at a time write into a folder."""

import errno
import sys
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # what some network drives answer


def locked(path: Path, folder: Path) -> BinaryIO:
    """Lock the file `path` until it is closed. The system also frees it when its holder is killed."""
    file = path.open("ab")
    try:
        if sys.platform == "win32":
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            file.close()
            raise InputError(
                f"{folder} is in use by another batch or worklist; wait for it to end, or choose another folder."
            ) from None
    return file
