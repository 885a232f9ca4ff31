"""What the customer says next. It mirrors internal/score."""

import re
from collections.abc import Sequence

from ._cases import Case, Followup
from ._message import Message, input_of
from ._transcript import Reply, Transcript
from ._unfinished import unfinished
from ._wording import reply_has


def followup(case: Case, messages: Sequence[Message]) -> Followup | None:
    """Return the customer's answer, the closing question, or None at the end."""
    unused = list(case.get("followups") or [])
    transcript = Transcript(case, messages)
    if unfinished(transcript) or len(before_closing(case, messages)) < len(messages):
        return None
    # Going through the earlier turns again tells which entries they used up.
    chosen = None
    for reply in filter(transcript.ends_turn, transcript.replies):
        fitting = [entry for entry in unused if re.search(entry["when"], reply.folded)]
        fitting += [entry for entry in unused if _asks(reply, entry["name"])]
        chosen = next(iter(fitting), None)
        if chosen is not None:
            unused.remove(chosen)
    closing = case.get("closing")
    if chosen is None and closing and closing["text"]:
        return {"name": "closing", "when": "", "text": closing["text"]}
    return chosen


def _asks(reply: Reply, followup: str) -> bool:
    """Report whether a reply has a question that the tables know for the follow-up of that name."""
    name = followup.removesuffix("_again")
    return name in ("identity", "confirm") and reply_has(reply, name)


def before_closing(case: Case, messages: Sequence[Message]) -> Sequence[Message]:
    """Return the messages before the closing question, or all if it was not asked."""
    closing = case.get("closing")
    for index, message in enumerate(messages):
        is_customer = message["role"] == "user"
        if (
            is_customer
            and closing
            and closing["text"]
            and input_of(message).strip() == closing["text"]
        ):
            return messages[:index]
    return messages
