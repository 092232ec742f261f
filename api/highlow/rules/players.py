"""Players, and what they may be called."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime

import regex

from highlow.errors import InvalidRequest

LONGEST_NAME = 32

_WHITESPACE = regex.compile(r"\p{White_Space}+")
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Controls, surrogates, and the marks that reorder the text around a name.
_FORBIDDEN = regex.compile(r"[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]")
# U+2800, the empty Braille cell, is a symbol with no ink.
_VISIBLE = regex.compile(r"(?!\u2800)[\p{L}\p{N}\p{P}\p{S}]")


@dataclass(frozen=True, slots=True)
class Player:
    id: str
    name: str
    created_at: datetime


def clean_name(typed: str) -> str:
    name = _collapse_spaces(typed)
    if forbidden := _FORBIDDEN.search(name):
        fault = f"Cannot hold the character U+{ord(forbidden[0]):04X}."
    elif len(name) > LONGEST_NAME:
        fault = f"Can have at most {LONGEST_NAME} characters, not {len(name)}."
    elif not _VISIBLE.search(name_key(name)):
        fault = "Needs at least one visible character."
    else:
        return name
    raise InvalidRequest(fields={"name": fault})


def name_key(name: str) -> str:
    """What two names share when they count as the same. Keys are stored: do not change it."""
    folded = unicodedata.normalize("NFKC", _IGNORABLE.sub("", name)).casefold()
    # Folding can undo the normal form, and dropping a character can leave two spaces together.
    return _collapse_spaces(unicodedata.normalize("NFKC", folded))


def _collapse_spaces(text: str) -> str:
    return _WHITESPACE.sub(" ", text).strip(" ")
