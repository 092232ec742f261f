"""Players, and what they may be called."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime

import regex

from highlow.errors import Fault, InvalidRequest
from highlow.pasted import INKLESS

MAX_NAME_LENGTH = 32

_WHITESPACE = regex.compile(r"\p{White_Space}+")
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# These are controls, surrogates, and the marks that would reorder the text around a name.
_FORBIDDEN = regex.compile(r"[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]")
_INKLESS = regex.compile(f"[{INKLESS}]")
_VISIBLE = regex.compile(r"[\p{L}\p{N}\p{P}\p{S}]")


@dataclass(frozen=True, slots=True)
class Player:
    id: str
    name: str
    created_at: datetime


def clean_name(typed: str) -> str:
    # `name_key` would take these blank characters for visible ones, so they are dropped first.
    name = _collapse_spaces(_INKLESS.sub("", typed).replace("\u2800", " "))
    if forbidden := _FORBIDDEN.search(name):
        fault = Fault(
            "name", "forbidden_character", f"Cannot hold the character U+{ord(forbidden[0]):04X}."
        )
    elif len(name) > MAX_NAME_LENGTH:
        fault = Fault(
            "name", "too_long", f"Can have at most {MAX_NAME_LENGTH} characters, not {len(name)}."
        )
    elif not _VISIBLE.search(name_key(name)):
        fault = Fault("name", "blank", "Needs at least one visible character.")
    else:
        return name
    raise InvalidRequest(fault)


def name_key(name: str) -> str:
    """A name without its letter case, width and invisible characters, for comparing names.

    Keys are stored, so this function must never change.
    """
    folded = unicodedata.normalize("NFKC", _IGNORABLE.sub("", name)).casefold()
    # Folding can undo the normal form, and dropping a character can leave two spaces together.
    return _collapse_spaces(unicodedata.normalize("NFKC", folded))


def _collapse_spaces(text: str) -> str:
    return _WHITESPACE.sub(" ", text).strip(" ")
