from datetime import timedelta

import pytest

from highlow.errors import CommandError
from highlow.settings import read_settings


@pytest.mark.parametrize(
    ("variable", "text", "field", "value"),
    [
        ("HIGHLOW_PORT", " 9000 ", "port", 9000),
        ("HIGHLOW_PORT", "", "port", 8000),
        ("HIGHLOW_PORT", "tcp://10.0.0.7:8000", "port", 8000),
        ("HIGHLOW_PORT", "'9000'", "port", 9000),
        ("HIGHLOW_HOST", ' "" ', "host", "127.0.0.1"),
        ("HIGHLOW_GAME_RATE_LIMIT", '"off"', "game_rate_limit", None),
        ("HIGHLOW_CORS_ORIGINS", '"*"', "cors_origins", ("*",)),
        ("HIGHLOW_ROOT_PATH", '"/game"', "root_path", "/game"),
        ("PORT", "9000", "port", 9000),
        ("DATABASE_URL", "postgres://db/x\n", "database_url", "postgres://db/x"),
        ("HIGHLOW_METRICS", " True ", "metrics", True),
        ("HIGHLOW_ROOT_PATH", " game/ ", "root_path", "/game"),
        ("HIGHLOW_ROOT_PATH", "/", "root_path", ""),
        ("HIGHLOW_GAME_RATE_LIMIT", " OFF ", "game_rate_limit", None),
        ("HIGHLOW_GAME_RATE_LIMIT", "5 / Hour", "game_rate_limit", (5, timedelta(hours=1))),
        (
            "HIGHLOW_CORS_ORIGINS",
            "http://A.b/, app://c,",
            "cors_origins",
            ("http://a.b", "app://c"),
        ),
        (
            "HIGHLOW_CORS_ORIGINS",
            "https://a.test:443/, http://[::1]:80, http://a.test:443",
            "cors_origins",
            ("https://a.test", "http://[::1]", "http://a.test:443"),
        ),
    ],
)
def test_a_setting_is_read_as_people_write_it(monkeypatch, variable, text, field, value):
    monkeypatch.setenv(variable, text)
    assert getattr(read_settings(), field) == value


def test_a_bad_flag_is_named():
    with pytest.raises(CommandError, match=r"^--port is not valid"):
        read_settings(port="eighty")


def test_a_flag_beats_highlows_variable_which_beats_the_hosts(monkeypatch):
    monkeypatch.setenv("PORT", "1")
    monkeypatch.setenv("HIGHLOW_PORT", "2")
    assert (read_settings(port=3).port, read_settings(port=None).port) == (3, 2)


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("HIGHLOW_PORT", "eighty"),
        ("PORT", "70000"),
        ("HIGHLOW_WORKERS", "0"),
        ("HIGHLOW_DATABASE_CONNECTIONS", "1"),
        ("HIGHLOW_KEEP_ALIVE_SECONDS", "0"),
        ("HIGHLOW_SIGNUP_RATE_LIMIT", "120"),
        ("HIGHLOW_CORS_ORIGINS", "example.com"),
        ("HIGHLOW_CORS_ORIGINS", "https://*.a.test"),
        ("HIGHLOW_CORS_ORIGINS", "https://sam@a.test"),
        ("HIGHLOW_CORS_ORIGINS", "https://a.test/play"),
        ("HIGHLOW_CORS_ORIGINS", "https://bücher.test"),
        ("HIGHLOW_ROOT_PATH", '/"><script>'),
        ("HIGHLOW_METRICS", "maybe"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, variable, text):
    monkeypatch.setenv(variable, text)
    with pytest.raises(CommandError, match=f"^{variable} is not valid"):
        read_settings()
