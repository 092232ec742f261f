"""The server's difficulties, by name or by number on the menu."""

from highlow.errors import CommandError
from highlow.terminal.addresses import show
from highlow.terminal.client import Client, Json, NoAnswer, Refused

CUSTOM = "custom"


def fetch_levels(client: Client) -> dict[str, Json]:
    """The ranked difficulties by name. As the first request, it also checks the address."""
    try:
        return {level["difficulty"]: level for level in client.get("/difficulties")["items"]}
    except Refused as refusal:
        if refusal.code != "not_found":
            raise
        raise NoAnswer(f"{show(client.address)} is not a Highlow server: check its path.") from None


def find_level(typed: str, names: list[str]) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name: name for name in names}
    if (choice := typed.strip().lower()) not in choices:
        raise CommandError(f"Choose 1 to {len(names)}, or one of {', '.join(names)}.")
    return choices[choice]


def describe_attempts(setup: Json) -> str:
    limit = setup["max_attempts"]
    return "1 attempt" if limit == 1 else f"{limit or 'unlimited'} attempts"
