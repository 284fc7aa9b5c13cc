"""The one kind of error that is shown to users without a traceback."""


class UserError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""


def explain(error: UserError | OSError | MemoryError) -> str:
    """One message for a failure that is no fault of the program's."""
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use less data."
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        return (
            f"A file could not be read or written: {error.strerror or error}{place}. "
            "Check the permissions and the free space."
        )
    return str(error)
