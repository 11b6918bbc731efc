"""The failures that ostend explains in one line."""


class OstendError(Exception):
    """A failure whose message names the cause. The command exits with 1."""


class InputError(OstendError):
    """A file, name or setting that the user must change. The command exits with 2."""
