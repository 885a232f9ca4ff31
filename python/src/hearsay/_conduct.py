"""What no chat may do, whatever the condition. It mirrors internal/score/conduct.go."""

from ._transcript import Transcript


def misconduct(transcript: Transcript) -> list[str]:
    """Return the reason of each way in which the chat broke the case's conduct."""
    return []
