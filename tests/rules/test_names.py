import pytest
from hypothesis import given
from hypothesis import strategies as st

from highlow.errors import InvalidRequest
from highlow.rules.players import clean_name, name_key


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("  Sam \t the\u00a0\u3000Great\r\n", "Sam the Great"),
        ("x" * 32 + "  ", "x" * 32),
        *[(name, name) for name in ("李雷", "سارة", "Zoe\u0308", "👩\u200d🚀", "<b>", "me", "0")],
    ],
)
def test_a_name_is_tidied_and_otherwise_kept_as_typed(typed, kept):
    assert clean_name(typed) == kept


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        *[(blank, "visible") for blank in ("", " ", "\u200b", "\u3164", "\u2800", "\u0301")],
        ("x" * 33, "at most 32"),
        *[(f"a{chr(code)}b", f"U.{code:04X}") for code in (0, 0x1B, 0x1F, 0x9B, 0x202E, 0x2066)],
        pytest.param("a\ud800", "U.D800", id="surrogate"),
    ],
)
def test_a_bad_name_is_told_why(typed, reason):
    with pytest.raises(InvalidRequest, match=reason):
        clean_name(typed)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Sam", "SAM"),
        ("Sam", "\uff33am"),
        ("Sam", "S\u200bam\ufe0f"),
        ("Sam Lee", "Sam \u200b Lee \u2060"),
        ("Straße", "STRASSE"),
        ("Zoë", "Zoe\u200b\u0308"),
    ],
)
def test_names_that_look_alike_are_one_name(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize("unseen", "\u200b\u2800\u3164\ufff9\ufffc\U00013430\U0001d159\U000e0020")
def test_no_invisible_character_makes_a_taken_name_free(unseen):
    assert name_key(clean_name(f"{unseen}Sam{unseen}")) == name_key("Sam")


def test_an_accent_or_a_space_makes_another_name():
    assert len({name_key(name) for name in ("Zoe", "Zoë", "Zo e")}) == 3


@given(st.text())
def test_a_key_is_its_own_key(text):
    assert name_key(name_key(text)) == name_key(text)
