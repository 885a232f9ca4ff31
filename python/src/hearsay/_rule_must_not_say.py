from ._cases import Check
from ._rule_must_say import must_say
from ._transcript import Transcript


def must_not_say(transcript: Transcript, check: Check) -> bool:
    """No reply matches the check's pattern."""
    return not must_say(transcript, check)
