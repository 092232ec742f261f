"""Cleaning text that people have typed or pasted."""

import regex

# These characters show nothing, though Unicode does not call them ignorable.
INKLESS = r"\ufff9-\ufffc\U00013430-\U0001343f\U00016fe4\U0001d159"

_INVISIBLE = regex.compile(rf"[\p{{Default_Ignorable_Code_Point}}{INKLESS}]")
_QUOTES = ('""', "''", "``", "\u201c\u201d", "\u2018\u2019")


def visible(text: str) -> str:
    """The text without invisible characters or outer spaces. U+2800 is Braille's space."""
    return (text if text.isascii() else _INVISIBLE.sub("", text).replace("\u2800", " ")).strip()


def unwrap(text: str) -> str:
    """The text without spaces, or a pair of quotes, around it."""
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] + text[-1] in _QUOTES else text


def clean(text: str) -> str:
    """An id, a token or a choice, without what copying has added to it."""
    return unwrap(visible(text))


def fold(text: str) -> str:
    """A field's name, a choice or an id, in any letter case and however it was copied."""
    return clean(text).lower()
