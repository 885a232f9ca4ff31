"""The form of text over which patterns are written. It mirrors internal/fold."""

import math
import re
import string
import unicodedata
from decimal import Decimal

# The lists are explicit because languages disagree on what white space is.
_INVISIBLE = re.compile(
    r"[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]"
)
_HYPHEN = re.compile(r"[\u2010-\u2013\u2043\u2212]")
_SPACES = re.compile(r"[\t-\r \x85\u1680\u2014\u2015\u2028\u2029]+")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def fold(text: str) -> str:
    """Return text as a check's pattern expects it."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    text = _HYPHEN.sub("-", text).translate(_LOWER)
    return f" {_SPACES.sub(' ', text).strip(' ')} "


def fold_argument(value: object) -> str | None:
    """Fold a tool argument, or return None for one that no pattern may match."""
    if isinstance(value, str | bool):
        return fold(str(value))
    if isinstance(value, float) and math.isfinite(value):
        # Adding zero turns -0.0 into 0.0.
        return fold(format(Decimal(repr(value + 0.0)), "f").removesuffix(".0"))
    return None
