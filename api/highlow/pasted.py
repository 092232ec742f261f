"""Text as people paste it."""

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_QUOTES = ('""', "''", "``", "\u201c\u201d", "\u2018\u2019")


def visible(text: str) -> str:
    """The text without invisible characters, or spaces around it."""
    return (text if text.isascii() else _INVISIBLE.sub("", text)).strip()


def unwrap(text: str) -> str:
    """The text without spaces, or a pair of quotes, around it."""
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] + text[-1] in _QUOTES else text
