"""Cursors: a position in a list, written as text that a client passes back unread."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime, timedelta

from highlow.errors import InvalidRequest
from highlow.rules.scores import Period
from highlow.services.identity import ID_PATTERN
from highlow.storage.pages import Position

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
# Not signed: a forged cursor that fits these bounds only names some other public position.
_FORM = re.compile(rf"({'|'.join(Period)}) (\d{{1,4}}) (\d{{1,17}}) ({ID_PATTERN.pattern})")


def write_cursor(position: Position | None, period: Period = Period.ALL) -> str | None:
    if position is None:
        return None
    text = f"{period} {position.score} {(position.time - _EPOCH) // _TICK} {position.game_id}"
    return urlsafe_b64encode(text.encode()).decode().rstrip("=")


def read_cursor(cursor: str | None) -> tuple[Position, Period] | tuple[None, None]:
    if cursor is None:
        return None, None
    try:
        match = _FORM.fullmatch(urlsafe_b64decode(f"{cursor.strip()}==").decode("ascii"))
    except ValueError:
        match = None
    if match is None:
        raise InvalidRequest(fields={"cursor": "Must be the `next_cursor` of a page, unchanged."})
    period, score, ticks, game_id = match.groups()
    return Position(_EPOCH + int(ticks) * _TICK, game_id, int(score)), Period(period)
