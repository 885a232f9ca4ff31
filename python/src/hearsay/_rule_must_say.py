import re

from ._cases import Check
from ._transcript import Transcript


def must_say(transcript: Transcript, check: Check) -> bool:
    """Some reply matches the check's pattern."""
    return any(re.search(check["pattern"], reply.folded) for reply in transcript.readings)
