from ._cases import Check
from ._transcript import Transcript


def must_not_call(transcript: Transcript, check: Check) -> bool:
    """The tool was never called. A call that the script rejected is still a call."""
    return not transcript.calls_of(check["tool"])
