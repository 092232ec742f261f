"""The server's settings, read from the environment."""

import os
import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import AliasChoices, BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from highlow.errors import CommandError
from highlow.limits import KEEP_ALIVE_SECONDS
from highlow.pasted import clean, fold


class Rate(NamedTuple):
    count_allowed: int
    window: timedelta


def _parse_rate(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.lower() == "off":
        return None
    match = re.fullmatch(r"([1-9]\d*) */ *(second|minute|hour|day)s?", value.lower())
    if not match:
        raise ValueError("write it like 120/minute (or by second, hour or day), or off")
    return Rate(int(match[1]), timedelta(**{f"{match[2]}s": 1}))


RateOrOff = Annotated[Rate | None, NoDecode, BeforeValidator(_parse_rate)]


def _as_browsers_send(origin: str) -> str:
    """An origin in lower case, with no default port and no slash at its end."""
    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", fold(origin).rstrip("/"))
    if not re.fullmatch(r"\*|[a-z][a-z\d+.-]*://([\w.-]+|\[[\da-f:]+\])(:[1-9]\d*)?", origin, re.A):
        raise ValueError(
            "write each origin in full and in ASCII, like https://example.com, with commas "
            "between. A * can only stand alone"
        )
    return origin


class Settings(BaseSettings):
    """Each field is read from `HIGHLOW_<FIELD>`, unless it is given as an argument."""

    model_config = SettingsConfigDict(
        env_prefix="HIGHLOW_",
        validate_by_name=True,
        hide_input_in_errors=True,  # The database URL may hold a password.
        frozen=True,
    )

    database_url: str = Field(
        default_factory=lambda: clean(os.environ.get("DATABASE_URL", "")) or "sqlite:///highlow.db",
        repr=False,
    )
    database_connections: int = Field(default=8, ge=2)
    host: str = Field(default="127.0.0.1", min_length=1)  # "" would mean every interface.
    port: int = Field(
        default=8000, ge=0, le=65535, validation_alias=AliasChoices("HIGHLOW_PORT", "PORT")
    )
    workers: int = Field(default=1, ge=1)
    keep_alive_seconds: int = Field(default=KEEP_ALIVE_SECONDS, ge=1, le=86_400)
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ("*",)
    game_rate_limit: RateOrOff = Rate(3000, timedelta(minutes=1))
    signup_rate_limit: RateOrOff = Rate(120, timedelta(minutes=1))
    root_path: str = ""
    metrics: bool = False

    @property
    def names_database(self) -> bool:
        """Whether the database was named for Highlow. `DATABASE_URL` may be another program's."""
        return "database_url" in self.model_fields_set

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        """Ignore empty variables, so that they hide neither a default nor another variable."""
        env = sources["env_settings"]
        env.env_vars = {name: text for name, text in env.env_vars.items() if _is_set(name, text)}
        return tuple(sources.values())

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, value: str | Iterable[str]) -> list[str]:
        origins = value.split(",") if isinstance(value, str) else value
        return [_as_browsers_send(origin) for origin in origins if origin.strip()]

    @field_validator("root_path")
    @classmethod
    def _tidy_root_path(cls, value: str) -> str:
        if not re.fullmatch(r"[\w./~-]*", value, re.ASCII):
            raise ValueError("write it like /highlow")
        return f"/{value.strip('/')}".rstrip("/")

    # This validator is declared last, so that it runs first.
    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        """`docker run --env-file` keeps the quotes that a shell would drop."""
        return clean(value) if isinstance(value, str) else value


def _is_set(variable: str, text: str | None) -> bool:
    text = clean(text or "")
    # Kubernetes sets HIGHLOW_PORT to the address of a Service that is called highlow.
    return bool(text) and not (variable.upper() == "HIGHLOW_PORT" and text.startswith("tcp://"))


def read_settings(**flags: object) -> Settings:
    """The environment, overruled by the flags that are not `None`."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**given)  # type: ignore[arg-type]  # Flags are text until validated.
    except ValidationError as error:
        fault = error.errors()[0]
        source = str(fault["loc"][0])  # A field's name, or its first alias.
        if source in given:
            source = f"--{source.replace('_', '-')}"
        elif source.islower():
            source = f"HIGHLOW_{source.upper()}"
        elif not _is_set(source, os.environ.get(source)):
            source = source.removeprefix("HIGHLOW_")
        reason = fault["msg"].removeprefix("Value error, ")
        raise CommandError(f"{source} is not valid: {reason}.") from None
