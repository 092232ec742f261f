"""Every error that a client or an operator can be shown."""

import inspect
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from highlow.limits import MAX_BODY_KIB, MAX_REQUEST_SECONDS

FaultCode = Literal[
    "required",
    "unknown",
    "duplicate",
    "wrong_type",
    "not_a_choice",
    "out_of_range",
    "too_long",
    "blank",
    "forbidden_character",
    "taken",
    "conflict",
]


class HighlowError(Exception):
    """An error whose text is written for a person."""


class CommandError(HighlowError):
    """A command cannot go on. The text is one line for whoever ran it, never for a client."""


class Fault(NamedTuple):
    """What is wrong with one field of a request."""

    field: str
    code: FaultCode
    detail: str

    def __str__(self) -> str:
        return f"{self.field}: {self.detail}"


class RequestError(HighlowError):
    """An error that becomes an HTTP response. A subclass's docstring is its default `detail`."""

    status: int
    code: str

    def __init__(self, *reasons: str | Fault, headers: Mapping[str, str] | None = None) -> None:
        self.faults = [reason for reason in reasons if isinstance(reason, Fault)]
        self.headers = headers or {}
        super().__init__(" ".join(map(str, reasons)) or self.meaning())

    @classmethod
    def meaning(cls) -> str:
        return inspect.getdoc(cls) or ""

    @classmethod
    def example(cls) -> Self:
        """A typical instance, for the OpenAPI document."""
        return cls()


class MalformedJson(RequestError):
    """The body is not JSON."""

    status, code = 400, "malformed_json"


class TokenRequired(RequestError):
    """This needs a token. Sign up with POST /players, and send `Authorization: Bearer <token>`."""

    status, code = 401, "token_required"


class InvalidToken(RequestError):
    """The token is unknown. Send a current one, or none as a guest (in Swagger, log out)."""

    status, code = 401, "invalid_token"


class NotYourGame(RequestError):
    """This game is another player's. Start your own with POST /games."""

    status, code = 403, "not_your_game"


class GameNotFound(RequestError):
    """No game has this id. Start one with POST /games and use the `id` in the response."""

    status, code = 404, "game_not_found"


class PlayerNotFound(RequestError):
    """No player has this id. Use a player's `id`, not their name, or `me` with a token."""

    status, code = 404, "player_not_found"


class NotFound(RequestError):
    """Nothing is at this path. Highlow's /docs page lists the routes."""

    status, code = 404, "not_found"


class MethodNotAllowed(RequestError):
    """This path does not take this method."""

    status, code = 405, "method_not_allowed"


class RequestTimeout(RequestError):
    __doc__ = f"The body took over {MAX_REQUEST_SECONDS} s. Check `Content-Length`, and retry."
    status, code = 408, "request_timeout"


class GameOver(RequestError):
    """This game is over. Start another with POST /games."""

    status, code = 409, "game_over"


class GameInProgress(RequestError):
    """This game is still being played. Finish it or give up first."""

    status, code = 409, "game_in_progress"


class NoHintLeft(RequestError):
    """This game has no hint left to give: its hints are used up, or one number remains."""

    status, code = 409, "no_hint_left"


class NameTaken(RequestError):
    __doc__ = (
        "Another player has this name, or one that looks like it. Choose another name. If that "
        "player is an earlier account of yours, you can return to it with its token, or with a "
        "new one from the server's operator."
    )
    status, code = 409, "name_taken"

    def __init__(self) -> None:
        super().__init__(Fault("name", "taken", self.meaning()))


class BodyTooLarge(RequestError):
    __doc__ = f"The body is over {MAX_BODY_KIB} KiB. Send only the fields that the route takes."
    status, code = 413, "body_too_large"


class InvalidRequest(RequestError):
    """A field is missing, unknown or wrong. The list in `errors` says which."""

    status, code = 422, "invalid_request"

    @classmethod
    def example(cls) -> Self:
        return cls(Fault("colour", "unknown", "Is not known here. Leave it out."))


class GuessOutOfRange(RequestError):
    """The guess lies outside the game's range. It cost nothing."""

    status, code = 422, "guess_out_of_range"

    def __init__(self, numbers: range = range(1, 101)) -> None:
        advice = f"Must be from {numbers[0]} to {numbers[-1]}. This one cost nothing."
        super().__init__(Fault("guess", "out_of_range", advice))


class RateLimited(RequestError):
    """Too many requests. Wait for as many seconds as `Retry-After` says."""

    status, code = 429, "rate_limited"

    def __init__(self, what: str = "requests", seconds: int = 60) -> None:
        detail = f"Too many {what}. Try again in {seconds} s."
        super().__init__(detail, headers={"Retry-After": str(seconds)})


class InternalError(RequestError):
    """The server made a mistake. Give its operator this response's `X-Request-Id`."""

    status, code = 500, "internal_error"


class StorageUnavailable(RequestError):
    """The database is busy or unreachable. Try again in a moment."""

    status, code = 503, "storage_unavailable"

    def __init__(self, cause: str = "") -> None:
        super().__init__(headers={"Retry-After": "1"})
        self.cause = cause  # This goes to the log, and never to a client.
