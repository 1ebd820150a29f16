"""Failures that a user can act on. Each message is one line that names the cause."""


class DgmError(Exception):
    """Base of every failure that dgm explains."""


class InputError(DgmError, ValueError):
    """An argument, a setting or a file cannot be used as given."""


class LimitError(InputError):
    """The job is past a documented size limit."""


class DataUnavailableError(DgmError):
    """A series is not on this computer and could not be fetched."""


class DgmWarning(UserWarning):
    """Something about the data that the user should know, such as skipped rows."""


class ConvergenceError(DgmError, ArithmeticError):
    """Fisher scoring did not settle, so there is no result."""
