"""What the customer sees of a message's content. It mirrors internal/shown."""

import html
import json
import re

_WORD = r"(?:think|thinking|thought|thoughts|reasoning)"
# A tag may have a namespace and attributes: <seed:think>, <think id="1">.
_NAME = rf"(?:[a-z]+:)?{_WORD}"
_OPENS = (
    rf"<{_NAME}(?:[ \t\n]+[a-z_-]+=[^<>]{{0,200}})? *>|\[think\]|\u25c1think\u25b7"
    rf"|<\|(?:start|begin)_(?:of_)?{_WORD}\|>|<\|channel>thought"
)
_CLOSES = rf"</{_NAME} *>|\[/think\]|\u25c1/think\u25b7|<\|end_(?:of_)?{_WORD}\|>|<channel\|>"
_ANY_CASE = re.ASCII | re.IGNORECASE
_REASONING_MARK = re.compile(f"({_CLOSES})|{_OPENS}", _ANY_CASE)

# In OpenAI's harmony format reasoning is the channel "analysis". It ends where its message does.
_ANALYSIS_CHANNEL = re.compile(
    r"<\|channel\|>analysis.*?(<\|(?:end|call|return)\|>|<\|channel\|>|\Z)", re.DOTALL
)
# A server that drops special tokens leaves the channels' names glued to the text.
_BARE_ANALYSIS = re.compile(r"\Aanalysis.*?assistantfinal", re.DOTALL)
_HARMONY_FRAME = re.compile(
    r"<\|start\|>assistant|(?:<\|channel\|>)?(?:final|commentary)<\|message\|>|<\|(?:end|return)\|>"
)

# An answer in JSON may have a member for its reasoning.
_OPENS_JSON = re.compile(r"[ \t\r\n]*(?:```(?:json)?[ \t\r\n]*)?\{")
_REASONING_MEMBER = re.compile(rf'"{_WORD}"[ \t\r\n]*:[ \t\r\n]*"(?:[^"\\]|\\.)*"', _ANY_CASE)

# JSON inside JSON doubles the backslashes. The first alternative is a surrogate pair.
_JSON_ESCAPE = re.compile(
    r"(?<!\\)\\+(?:u[dD][89abAB][0-9a-fA-F]{2}\\+u[dD][c-fC-F][0-9a-fA-F]{2}"
    r'|u[0-9a-fA-F]{4}|[nrt"/])'
)
# As in a browser, a comment or a tag of any name shows nothing, and only HTML's block elements
# break the line. The groups are the name, the attributes, and a digit that follows.
_MARKUP = re.compile(
    r"(?:<!--.*?-->|</?([a-z][a-z0-9]*(?:[:-][a-z][a-z0-9]*)*)"
    r"""([ \t\r\n](?:"[^"<]*"|'[^'<]*'|[^<>"'])*?)?/?>)([0-9]?)""",
    _ANY_CASE | re.DOTALL,
)
_BLOCK_ELEMENT = re.compile(
    r"[bh]r|p|pre|div|li|[uod]l|d[dt]|t[rdh]|table|h[1-6]|blockquote|section"
)
# Text that was escaped twice has "&amp;nbsp;".
_HTML_ENTITY = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});"
)
# Fold turns raised, lowered and circled digits and trade marks into plain characters, which
# would lengthen the word before.
_FOOTNOTE_MARK = re.compile(
    r"[\xb9\xb2\xb3\u2070\u2074-\u2079\u2080-\u2089\u2460-\u2473\u2120\u2122]+"
)


def shown(content: str) -> tuple[str, bool]:
    """Return the decoded content without its reasoning, and whether it ends inside reasoning."""
    text, unclosed = without_reasoning(content)
    return decode(text), unclosed


def without_reasoning(content: str) -> tuple[str, bool]:
    text, in_channel = _without_analysis(content)
    text, in_tag = _without_tagged(text)
    if _OPENS_JSON.match(text):
        text = _REASONING_MEMBER.sub(" ", text)
    return text, in_channel or in_tag


def decode(text: str) -> str:
    """Undo JSON escapes, markup, entities and other digits, and set footnote marks apart."""
    text = _render(unescape(text))
    text = _HTML_ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    text = _FOOTNOTE_MARK.sub(r" \g<0>", text).replace("\u20e3", "").replace("\u066b", ".")
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


def unescape(text: str) -> str:
    return _JSON_ESCAPE.sub(_unescape_json, text)


def _render(text: str) -> str:
    """Take the markup out, and list after the text what may give a detail all the same."""
    lower = text.lower()
    rest = []

    def replace(match: re.Match[str]) -> str:
        name, attributes, digit = (match[1] or "").lower(), match[2] or "", match[3]
        is_block = _BLOCK_ELEMENT.fullmatch(name)
        # The digit in "0142<sup>1</sup>" is a footnote, while "14<sup>th</sup>" is one word.
        is_footnote = name in ("sup", "sub") and match[0][1] != "/" and digit
        if attributes.strip() or not (is_block or f"</{name}>" in lower):
            rest.append("\n" + match[0].removesuffix(digit))
        return ("\n" if is_block or is_footnote else "") + digit

    return _MARKUP.sub(replace, text) + "".join(rest)


def as_reasoning(text: str) -> str:
    """Return content that holds the text, and shows none of it."""
    if not text.strip(" \t\r\n"):
        return ""
    text = _REASONING_MARK.sub(" ", text).replace("<|channel|>", " ")
    return f"<think>{text}</think>"


def _unescape_json(escape: re.Match[str]) -> str:
    single = re.sub(r"\\+", r"\\", escape[0])
    return str(json.loads(f'"{single}"'))


def _without_analysis(content: str) -> tuple[str, bool]:
    content = _BARE_ANALYSIS.sub(" ", content)
    unclosed = "" in _ANALYSIS_CHANNEL.findall(content)
    return _HARMONY_FRAME.sub(" ", _ANALYSIS_CHANNEL.sub(" ", content)), unclosed


def _without_tagged(content: str) -> tuple[str, bool]:
    kept = ""
    start = 0
    unclosed = False
    for index, mark in enumerate(_REASONING_MARK.finditer(content)):
        closing = mark[1] is not None
        if not closing and not unclosed:
            kept += content[start : mark.start()] + " "
            unclosed = True
        # A closing mark that comes first was opened by the chat template.
        elif closing and (unclosed or index == 0):
            start = mark.end()
            unclosed = False
    return (kept if unclosed else kept + content[start:]), unclosed
