"""Signing in: with a kept token, by signing up, or with a pasted token."""

import json

from highlow.errors import CommandError
from highlow.terminal import tokens
from highlow.terminal.client import Client, Json, Refused
from highlow.terminal.console import is_interactive, say
from highlow.terminal.prompts import Prompts


class Account:
    def __init__(
        self, client: Client, prompts: Prompts, server: str, trusted: list[str] | None
    ) -> None:
        """New tokens are filed under `server`. Those under `trusted` may be sent; `None` is all."""
        self._client, self._prompts = client, prompts
        self._server, self._trusted = server, trusted

    def sign_in(self, name: str) -> Json:
        """The player whose token the client now has, or `None` if they chose to be a guest."""
        if self._client.address.userinfo:
            raise CommandError(
                "--name does not go with a password in the address: both need the same header."
            )
        while not (player := self.recall(name) or self._sign_up(name)):
            if not (name := self._prompts.ask("Another name, or Enter to play as a guest: ")):
                break
        return player

    def recall(self, name: str) -> Json:
        """The player whose token is kept under this name, or who has taken this name since."""
        wanted = tokens.key(name)
        for key, token in sorted(tokens.kept(self._trusted), key=lambda each: each[0] != wanted):
            player = self._owner(token)
            if player and wanted in (key, tokens.key(player["name"])):
                self._client.token = token
                return player
        return None

    def _sign_up(self, name: str) -> Json:
        """A new player, the owner of a taken name, or `None` to choose another name."""
        tokens.require_writable(self._server)
        # The token is on disk before the name is asked for, so no lost answer strands the name.
        newcomer = self._client.post("/players")
        self._keep(newcomer, newcomer["token"])
        try:
            player = self._client.send("PATCH", "/players/me", {"name": name})
        except Refused as refusal:
            if "name" not in refusal.faults:
                raise
            self._client.send("DELETE", "/players/me")
            self._client.token = None
            tokens.forget(self._server, newcomer["token"])
            if refusal.code == "name_taken":
                return self._claim(name)
            complaint = f"That name will not do. {refusal.faults['name']}"
            if not is_interactive():
                raise CommandError(complaint) from None
            say(complaint)
            return None
        self._keep(player, newcomer["token"])
        say(f"Signed up. Your token is your account, and is kept in {tokens.file()}")
        return player

    def _claim(self, name: str) -> Json:
        """The owner of a taken name, if they paste its token."""
        taken = f"The name {name} is in use here, and this machine has no token that fits it."
        if not is_interactive():
            entry = json.dumps({self._server: {tokens.key(name): "hl_..."}}, ensure_ascii=False)
            raise CommandError(
                f"{taken} If it is yours, put its token in {tokens.file()} as {entry}, "
                "or run this in a terminal. If not, choose another --name."
            )
        say(
            taken,
            "If it is yours, paste its token: from the play page, from the server's",
            f"operator, or from where you played before ({tokens.file()}).",
        )
        while pasted := self._prompts.ask("Token (hidden), or Enter to skip: ", hidden=True):
            if not (token := tokens.pick_out(pasted)):
                say("That is not a token, which starts with hl_.")
            elif not (player := self._owner(token)):
                say("The server does not know that token.")
            elif tokens.key(player["name"]) != tokens.key(name):
                say(f"That token is for the name {player['name']}.")
            else:
                self._keep(player, token)
                return player
        return None

    def _owner(self, token: str) -> Json:
        self._client.token = token
        try:
            return self._client.get("/players/me")
        except Refused as refusal:
            if refusal.code != "invalid_token":
                raise
            return None
        finally:
            self._client.token = None

    def _keep(self, player: Json, token: str) -> None:
        tokens.keep(self._server, player["name"], token)
        self._client.token = token
