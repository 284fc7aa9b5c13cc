"""The one kind of error that is shown to users without a traceback."""

import errno

_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_NO_ACCESS = errno.EACCES, errno.EPERM, errno.EROFS


class UserError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""


def explain(error: UserError | OSError | MemoryError) -> str:
    """One message for a failure that is no fault of the program's."""
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use less data."
    if not isinstance(error, OSError):
        return str(error)
    cause = f"{error.strerror or error}" + (f" ({error.filename})" if error.filename else "")
    if error.errno in _NO_ROOM:
        return (
            f"The disk is full: {cause}. Earlier work is intact. Free some space, perhaps with "
            "'gdmfn remove --cache', and try again."
        )
    if error.errno in _NO_ACCESS:
        return (
            f"A file or folder is read-only or locked: {cause}. Check its permissions. If it is in "
            "the workspace, you can also set GDMFN_HOME to another folder."
        )
    return (
        f"A file could not be read or written: {cause}. Check the permissions and the free space."
    )
