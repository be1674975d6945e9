"""Every failure that a caller can act on.

A message names the cause and the way out. It holds no file name and no patient detail, so it is
safe to log and to send.
"""

from collections.abc import Sequence
from typing import ClassVar


class OrthoscopeError(Exception):
    """The base of all expected failures. `code` is stable; the message is for people."""

    code: ClassVar[str]


class InvalidArgumentError(OrthoscopeError):
    code = "INVALID_ARGUMENT"


class FileAccessError(OrthoscopeError):
    code = "FILE_ACCESS"


class TooLargeError(OrthoscopeError):
    code = "TOO_LARGE"


class UnreadableImageError(OrthoscopeError):
    code = "UNREADABLE_IMAGE"


class NotACephalogramError(OrthoscopeError):
    code = "NOT_A_CEPHALOGRAM"


class InvalidLandmarksError(OrthoscopeError):
    code = "INVALID_LANDMARKS"


class InvalidTableError(OrthoscopeError):
    code = "INVALID_TABLE"


class InvalidDefinitionsError(OrthoscopeError):
    code = "INVALID_DEFINITIONS"


class ModelUnavailableError(OrthoscopeError):
    code = "MODEL_UNAVAILABLE"


class UnauthenticatedError(OrthoscopeError):
    code = "UNAUTHENTICATED"


class PermissionDeniedError(OrthoscopeError):
    code = "PERMISSION_DENIED"


class NotFoundError(OrthoscopeError):
    code = "NOT_FOUND"


class ConflictError(OrthoscopeError):
    code = "CONFLICT"


class AnotherPatientError(OrthoscopeError):
    code = "ANOTHER_PATIENT"

    def __init__(self, message: str, differences: Sequence[str] = ()) -> None:
        """`differences` name the parts of an identity that differ, and never their values."""
        super().__init__(message)
        self.differences = list(differences)


class PatientUnknownError(OrthoscopeError):
    code = "PATIENT_UNKNOWN"


class OverloadedError(OrthoscopeError):
    code = "OVERLOADED"


class UnavailableError(OrthoscopeError):
    code = "UNAVAILABLE"


class DeadlineExceededError(OrthoscopeError):
    code = "DEADLINE_EXCEEDED"


class InternalError(OrthoscopeError):
    code = "INTERNAL"
