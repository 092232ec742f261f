from datetime import UTC, datetime

import pytest
import typer

from highlow.cli.times import parse_time


@pytest.mark.parametrize(
    "typed",
    ["2027-02-08T09:30Z", " 2027-02-08 11:30+02:00", "2027-02-08 04:30:00 -0500", "20270208t0930z"],
)
def test_a_time_with_an_offset_is_read_in_its_usual_forms(typed):
    assert parse_time(typed) == datetime(2027, 2, 8, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "ending",
    ["T09.30", " 09,30", "T09:30.5", "T09-15", "T09:30-15", "+02:00", "-05:00", "T09:30+02:75"],
)
def test_a_time_that_could_be_misread_is_an_error_that_shows_the_form(ending):
    with pytest.raises(typer.BadParameter, match="like 2027-02-01, 2027-02-01T09:30 or"):
        parse_time(f"2027-02-08{ending}")
