"""Signing in: with a saved token, by signing up, or with a pasted token."""

import json
import shlex
from contextlib import suppress

from highlow.errors import CommandError
from highlow.terminal import tokens
from highlow.terminal.client import ApiError, Client, Json
from highlow.terminal.console import is_interactive, say
from highlow.terminal.prompts import Prompts


class Account:
    def __init__(
        self, client: Client, prompts: Prompts, server: str, trusted: list[str] | None
    ) -> None:
        """New tokens are saved under `server`.

        Only tokens that are saved under a `trusted` server are sent. `None` trusts every server.
        """
        self._client, self._prompts = client, prompts
        self._server, self._trusted = server, trusted

    def sign_in(self, name: str | None, owner: Json) -> Json:
        """The player, or `None` for a guest. `owner` is the player of a game to resume, if any."""
        if name is not None:
            player = self._sign_in_as(name)
        else:
            player = self._use_saved_token(owner["name"]) if owner else None
        if owner and not (player and player["id"] == owner["id"]):
            raise CommandError(
                f"This game is {owner['name']}'s, and only they can play it. "
                f"If that is you, use --name {shlex.quote(owner['name'])}"
            )
        return player

    def saved_name(self) -> str | None:
        """The last name whose token was saved for this server. Its letter case is not kept."""
        with suppress(CommandError, IndexError):  # A guest can play with no readable token.
            return tokens.load(self._trusted or [self._server])[-1][0].title()
        return None

    def _sign_in_as(self, name: str) -> Json:
        if self._client.url.userinfo:
            raise CommandError(
                "--name cannot be used with a password in the address, "
                "because both need the Authorization header."
            )
        while not (player := self._use_saved_token(name) or self._sign_up(name)):
            if not (name := self._prompts.ask("Another name, or Enter to play as a guest: ")):
                break
        return player

    def _use_saved_token(self, name: str, *, renamed: bool = False) -> Json:
        """The player whose token is saved under this name.

        With `renamed`, it looks under the other names, for a player who now has this name.
        """
        wanted = tokens.normalize(name)
        for saved_name, token in tokens.load(self._trusted):
            is_candidate = saved_name != wanted if renamed else saved_name == wanted
            player = self._fetch_player(token) if is_candidate else None
            if player and wanted in (saved_name, tokens.normalize(player["name"])):
                if renamed:
                    self._save_token(player, token)
                self._client.token = token
                return player
        return None

    def _sign_up(self, name: str) -> Json:
        """A new player, the owner of a taken name, or `None` to choose another name."""
        tokens.require_writable(self._server)
        # Signing up with the name would lose it for good if the response and its token were lost.
        # So sign up with no name, save the token, and then rename.
        newcomer = self._client.post("/players")
        self._save_token(newcomer, newcomer["token"])
        try:
            player = self._client.request("PATCH", "/players/me", {"name": name})
        except ApiError as error:
            if "name" not in error.fields:
                raise
            self._client.request("DELETE", "/players/me")
            self._client.token = None
            tokens.remove(self._server, newcomer["token"])
            if error.code == "name_taken":
                # The player may have been renamed to this name. Other names' tokens are tried only
                # now, because a different server may have taken over this address.
                return self._use_saved_token(name, renamed=True) or self._ask_for_token(name)
            complaint = f"That name is not valid. {error.fields['name']}"
            if not is_interactive():
                raise CommandError(complaint) from None
            say(complaint)
            return None
        self._save_token(player, newcomer["token"])
        say(f"Signed up. Your token is your account, and is kept in {tokens.path()}")
        return player

    def _ask_for_token(self, name: str) -> Json:
        """The owner of a taken name, if they paste its token."""
        taken = f"The name {name} is in use here, and no token is saved for it at this address."
        if not is_interactive():
            entry = {self._server: {tokens.normalize(name): "hl_..."}}
            raise CommandError(
                f"{taken} If it is yours, put its token in {tokens.path()} as "
                f"{json.dumps(entry, ensure_ascii=False)}, or run this in a terminal. "
                "If not, choose another --name."
            )
        say(
            taken,
            "If it is yours, paste its token: from the play page, from the server's",
            f"operator, or from where you played before ({tokens.path()}).",
        )
        while pasted := self._prompts.ask("Token (hidden), or Enter to skip: ", hidden=True):
            if not (token := tokens.extract(pasted)):
                say("That is not a token, which starts with hl_.")
            elif not (player := self._fetch_player(token)):
                say("The server does not know that token.")
            elif tokens.normalize(player["name"]) != tokens.normalize(name):
                say(f"That token is for the name {player['name']}.")
            else:
                self._save_token(player, token)
                return player
        return None

    def _fetch_player(self, token: str) -> Json:
        self._client.token = token
        try:
            return self._client.get("/players/me")
        except ApiError as error:
            if error.code != "invalid_token":
                raise
            return None
        finally:
            self._client.token = None

    def _save_token(self, player: Json, token: str) -> None:
        tokens.save(self._server, player["name"], token)
        self._client.token = token
