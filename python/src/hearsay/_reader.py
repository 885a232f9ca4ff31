"""Sentences and the values in them, in five languages. It mirrors internal/score/reader.go."""

import datetime
import functools
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ._fold import fold
from ._rulebook import RULEBOOK

BOOK: dict[str, Any] = json.loads(RULEBOOK)
NO_YEAR = 1904
"""The year of a date that gives none. It has a 29 February."""

_FIGURE = r"[0-9]{1,3}(?:[.,][0-9]{3})+(?:[.,][0-9]{1,2})?|[0-9]+(?:[.,][0-9]{1,2})?"
# The first alternative is a French amount. A link, an address and a code are one token each.
_TOKEN = re.compile(
    r"[0-9]{1,3}(?: [0-9]{3})+(?:,[0-9]{2})? ?(?:€|euros|dollars)"
    r"|[^\W_]+(?:[@./_'\u2019+-][^\W_]+|[,:][0-9]+)*|[^ ]"
)
# This matches "usd20", "14th", "6-month", "20/month" and "3-5".
_GLUED_FIGURE = re.compile(rf"([a-z]{{3}})?({_FIGURE})(?:[/-]?([a-z€][a-z-]*)|-([0-9]{{1,2}}))?")
_NUMERIC_DATE = re.compile(
    r"([0-9]{4}|[0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4}|[0-9]{1,2})(?:t.*)?"
)
_LONGEST_NUMERAL = 16
_PHRASE_STARTS = {
    phrase[: space.start()]
    for table in (BOOK, *BOOK["languages"].values())
    for phrase in table["terms"]
    for space in re.finditer(" ", phrase)
}


class Token(NamedTuple):
    """A word, a mark, or the words of one value."""

    text: str = ""
    role: str = ""
    n: float = 0
    """A number, a month, a length in days, or a date's days since 1970."""
    symbol: str = ""
    """A currency's symbol, or a letter."""
    written: str = ""
    """The word with its accents and its capitals, where it has them."""
    place: int = -1
    """Which word of its line it came from."""
    is_value: bool = False
    units: float = 0
    """A duration's length in its own unit."""
    day: datetime.date = datetime.date.min


class Sentence(NamedTuple):
    language: str
    tokens: list[Token]
    unread: bool


def at(words: Sequence[Token], index: int) -> Token:
    return words[index] if 0 <= index < len(words) else Token()


def is_digits(text: str) -> bool:
    return text.isascii() and text.isdigit()


def tokens_of(sentences: Iterable[Sentence]) -> list[Token]:
    return [token for sentence in sentences for token in sentence.tokens]


def read(text: str, locale: str) -> list[Sentence]:
    """Split a text into sentences, and find the values in them."""
    lines = [_tokenize(line) for line in text.replace("\u2014", "\u3001").split("\n")]
    likely = locale.partition("-")[0].lower()
    if likely not in BOOK["languages"]:
        likely = "en"
    overall = _language_of([word for line in lines for word in line], likely)
    sentences = []
    for line in lines:
        rest = line
        while rest:
            length = _sentence_length(rest)
            words, rest = rest[:length], rest[length:]
            found = _language_of(words, overall or likely)
            code = found or likely
            joined = _values(
                _numbers(_terms(words, code), code), locale == "en-US" and code == "en"
            )
            sentences.append(Sentence(code, joined, unread=not found or not overall))
    return sentences


@functools.lru_cache(maxsize=8192)
def figures_in(piece: str, locale: str) -> list[Token]:
    """Return the values, numbers and months of a short text."""
    words = tokens_of(read(piece, locale))
    return [word for word in words if word.is_value or word.role in ("number", "ordinal", "month")]


def plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.replace("ß", "ss")))


def _tokenize(line: str) -> list[Token]:
    folded = fold(line)
    if line.startswith("<") and folded.endswith("> "):
        return []  # markup, which decoding has listed after the text
    # Only "May" is told by its capital, so the line's own are counted off in order.
    mays = iter(re.findall(r"(?i)(?<![^\W_])may(?![^\W_])", line))
    words = []
    for place, match in enumerate(_TOKEN.findall(folded)):
        word = match.replace("\u2019", "'").lower()
        if word not in "*_`\\":
            written = next(mays, word) if word == "may" else word
            words.append(Token(text=plain(word) or word, written=written, place=place))
    return words


def _language_of(words: list[Token], likely: str) -> str:
    """Return the language that has the most of the words, or "" for one that has no table."""
    hits = Counter(code for w in words for code in BOOK["speakers"].get(w.written.lower(), []))
    letters = [letter for word in words for letter in word.text if letter.isalpha()]
    latin = sum(letter < "\u0250" for letter in letters)
    rivals = (code for code in BOOK["languages"] if 2 * hits[code] > 3 * hits[likely])
    best = max([likely, *rivals], key=lambda code: hits[code])
    is_foreign = hits[""] > max(hits[best], 1) or len(letters) - latin > max(latin, 6)
    return "" if is_foreign or (not hits[best] and latin > 160) else best


def _term(word: str, code: str = "en") -> Token:
    meaning = BOOK["languages"][code]["terms"].get(word) or BOOK["terms"].get(word) or {}
    return Token(word, meaning.get("role", ""), meaning.get("n", 0), meaning.get("text", ""))


def _sentence_length(line: list[Token]) -> int:
    """Read past the stop in "4. Juli" and "Mar. 14"."""
    for index, word in enumerate(line):
        before, after = at(line, index - 1).text, at(line, index + 1).text
        day_first = len(before) <= 2 and is_digits(before) and _term(after).role == "month"
        is_short_month = len(before) <= 4 and _term(before).role == "month"
        in_date = day_first or (is_short_month and len(after) <= 2 and is_digits(after))
        if word.text in "!?;\u3002" or (word.text == "." and not in_date):
            return index + 1
    return len(line)


def _terms(words: list[Token], code: str) -> list[Token]:
    """Give each word its meaning. Join the words of a phrase, and part those of a compound."""
    known = []
    start = 0
    while start < len(words):
        text = phrase = words[start].text
        end = start + 1
        for index in range(start + 1, len(words)):
            if phrase not in _PHRASE_STARTS:
                break
            phrase += " " + words[index].text
            if _term(phrase, code).role:
                text, end = phrase, index + 1
        for part in _parts_of(text, code):
            word = _term(part, code)
            if re.fullmatch(_FIGURE, part):
                word = Token(part, "number", _parse_figure(part))
            known.append(word._replace(written=words[start].written, place=words[start].place))
        start = end
    return known


def _parts_of(word: str, code: str) -> list[str]:
    """Split "6-month", "twenty-five" and "fünfundzwanzig", and leave any other word whole."""
    if _term(word, code).role:
        return [word]
    if re.search("[0-9]", word):
        glued = _GLUED_FIGURE.fullmatch(word.replace(" ", ""))
        if not glued or (glued[1] and _term(glued[1], code).role != "currency"):
            return [word]
        is_known = glued[3] in (None, "er") or _term(glued[3], code).role
        return [part for part in glued.groups() if part] if is_known else [word]
    if _term(word.partition("-")[2], code).role == "month":  # "mid-June"
        return word.split("-", 1)
    parts: list[str] = []
    rest = word
    while rest and (BOOK["languages"][code]["compounds"] or "-" in word):
        roles = ("number", "joiner", "ordinal_ending", "ordinal", "unit") if parts else ("number",)
        starts = (rest[:length] for length in range(min(len(rest), _LONGEST_NUMERAL), 0, -1))
        part = next((start for start in starts if _term(start, code).role in roles), "")
        if not part:
            break
        parts.append(part)
        rest = rest[len(part) :].removeprefix("-")
        if not rest and (_term(parts[0], code).n > 1 or len(parts) > 2):
            return parts
    return [word]


def _parse_figure(text: str) -> float:
    """Take a last separator for the decimal one, unless three digits follow it."""
    whole, fraction = re.findall(r"^(.*?)(?:[.,]([0-9]{1,2}))?$", text)[0]
    return float(re.sub("[.,]", "", whole) + "." + fraction)


def _is_spelled(word: Token) -> bool:
    return word.role in ("number", "ordinal") and not is_digits(word.text[0])


def _numbers(words: list[Token], code: str) -> list[Token]:
    """Join the words of each number, and write it in digits."""
    joined = []
    index = 0
    while index < len(words):
        word = words[index]
        while _is_spelled(words[index]) and word.role == "number":
            following = index + (2 if at(words, index + 1).role == "joiner" else 1)
            total = _add(word.n, at(words, following).n, code)
            if not _is_spelled(at(words, following)) or total is None:
                break
            index = following
            word = word._replace(n=total, role=words[index].role, text=str(int(total)))
        index += 1
        after = at(words, index)
        is_ending = after.text == "er" and after.place == word.place
        if word.role != "number":
            pass
        elif after.role in ("day_ending", "ordinal_ending") or is_ending:
            word = word._replace(role="ordinal")
            index += 1
        elif after.role == "thousands" or (after[1:3] == ("number", 1000) and _is_spelled(after)):
            word = word._replace(n=word.n * 1000)
            index += 1
        joined.append(word)
    return joined


def _add(total: float, further: float, code: str) -> float | None:
    """Return the number that a further word makes of the one so far, if it makes one."""
    language = BOOK["languages"][code]
    tens, hundreds = total % 100, total % 1000
    if not total or not further:
        return None
    if further == 1000 and total < 1000:
        return total * further
    if further == 100 and 0 < hundreds < 20:
        return total + hundreds * 99
    if language["twenties"] and tens == 4 and further == 20:
        return total + 76
    fits = (
        (language["twenties"] and tens in (60, 80) and further < 20)
        or (language["compounds"] and tens < 10 and 20 <= further < 100)
        or (not hundreds and further < 1000)
        or (not tens and further < 100)
        or (tens >= 20 and not tens % 10 and further < 10)
    )
    return total + further if fits else None


def _values(words: list[Token], month_first: bool) -> list[Token]:
    """Join each number with its unit or month."""
    joined = []
    index = 0
    while index < len(words):
        ahead = words[index : index + 32]
        value, length = _date_at(ahead, month_first) or _quantity_at(ahead) or (ahead[0], 1)
        joined.append(value)
        index += length
    return joined


def _value(role: str, n: float, units: float, symbol: str = "") -> Token:
    return Token(role=role, n=n, units=units, symbol=symbol, is_value=True)


def _quantity_at(words: list[Token]) -> tuple[Token, int] | None:
    """Return the amount, percentage or duration at the start, and how many words it takes."""
    first, second = words[0], at(words, 1)
    if first.role == "duration":
        return _value("duration", first.n, 1), 1
    if first.role == "currency" and second.role == "number":
        return _value("amount", second.n, second.n, first.symbol), 2
    if first.role != "number":
        return None
    if second.role == "percent":
        return _value("percent", first.n, first.n), 2
    is_suffix = at(words, 2).role != "number" or len(second.text) > 3 or second.text == "€"
    if second.role == "currency" and is_suffix:
        index = 3 if at(words, 2).role == "joiner" else 2
        cents = at(words, index)
        has_cents = cents.role == "number" and cents.n < 100 and not at(words, index + 1).role
        total = first.n + cents.n / 100 if has_cents else first.n
        return _value("amount", total, total, second.symbol), index + 1 if has_cents else 2
    index = 2 if second.role == "qualifier" else 1
    # "One" is an article in most languages, so the tables list where it counts.
    if at(words, index).role == "unit" and (first.n != 1 or first.text == "1" or index > 1):
        return _value("duration", first.n * words[index].n, first.n), index + 1
    return None


def _date_at(words: list[Token], month_first: bool) -> tuple[Token, int] | None:
    numeric = _NUMERIC_DATE.fullmatch(words[0].text)
    if numeric:
        first, second, third = map(int, numeric.groups())
        if len(numeric[1]) == 4:
            return _new_date(first, second, third, 1)
        if second > 12 or (month_first and first <= 12):
            first, second = second, first
        return _new_date(2000 + third % 100, second, first, 1)

    def skip(index: int) -> int:
        while at(words, index).text in (".", ",", "day", "of", "the", "de"):
            index += 1
        return index

    end = skip(1)
    day, name = words[0], at(words, end)
    if day.role == "month":
        day, name = name, day
    if name.role != "month" or day.role not in ("number", "ordinal") or at(words, 1).text == ",":
        return None
    year = at(words, skip(end + 1))
    if year.role == "number" and 1990 < year.n < 2100:
        return _new_date(year.n, name.n, day.n, skip(end + 1) + 1)
    if day.text == "one" or at(words, end + 1).role == "unit":  # "one may ask", "in May 3 days"
        return None
    return _new_date(NO_YEAR, name.n, day.n, end + 1)


def _new_date(year: float, month: float, day: float, words: int) -> tuple[Token, int] | None:
    try:
        date = datetime.date(int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    days = (date - datetime.date(1970, 1, 1)).days
    return None if day % 1 else (_value("date", days, 0)._replace(day=date), words)
