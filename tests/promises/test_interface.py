"""The names that the user docs show are still there. The newest release implies the rest."""

import inspect
import json
from pathlib import Path

import pytest
import typer

import highlow
from highlow.cli.main import app
from tests.support.api import OPENAPI

(RELEASED,) = (
    json.loads(each.read_text()) for each in Path(__file__).parent.glob("openapi-*.json")
)
COMMANDS = {
    "serve": "--host --port --workers --database-url",
    "": "--version",
    "play": "--url --difficulty --name --game --daily",
    "copy": "target_url --database-url",
    "games list": "--player --limit --database-url",
    "games remove": "game_id --database-url",
    "players list": "--csv --output --since --database-url",
    "players rename": "name new_name --database-url",
    "migrate": "--database-url",
    "backup": "file --database-url",
    "restore": "file --database-url",
    "prune": "--idle-days --database-url",
    "players remove": "name --games --database-url",
    "players new-token": "name --database-url",
    "openapi": "",
}
ARGUMENTS = {
    "create_app": "settings clock pick_secret",
    "Settings": "database_url host port workers cors_origins game_rate_limit signup_rate_limit "
    "root_path metrics database_connections keep_alive_seconds",
}


def offers(document):
    """Each thing in a document that a client may use, as a tuple."""
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = (method, path)
            yield (*route, operation["operationId"], operation["tags"][0])
            yield from (
                (*route, each["in"], each["name"]) for each in operation.get("parameters", ())
            )
            if {} in (operation.get("security") or [{}]):
                yield (*route, "open to guests")
            for status, response in operation["responses"].items():
                yield from ((*route, status, name) for name in response.get("headers", ()))
                for media_type, content in response.get("content", {}).items():
                    yield (*route, status, media_type, *shapes(content["schema"]))
                    if int(status) >= 400:
                        yield from ((*route, status, code) for code in content["examples"])
    for name, schema in document["components"]["schemas"].items():
        yield from ((name, "choice", choice) for choice in schema.get("enum", ()))
        for field, value in schema.get("properties", {}).items():
            yield (name, field, *shapes(value))
    yield from (("security", name) for name in document["components"]["securitySchemes"])


def shapes(schema):
    for each in schema.get("anyOf", [schema]):
        yield each.get("$ref") or each["type"]
        yield from shapes(each["items"]) if "items" in each else ()


def demands(document):
    """Each thing that a client must send."""
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            parameters = operation.get("parameters", ())
            yield from ((method, path, each["name"]) for each in parameters if each["required"])
            if body := operation.get("requestBody"):
                name = body["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
                required = document["components"]["schemas"][name].get("required", ())
                yield from ((method, path, field) for field in required)


def test_no_route_operation_id_schema_field_or_code_is_gone():
    assert set(offers(RELEASED)) - set(offers(OPENAPI)) == set()
    new_demands = set(demands(OPENAPI)) - set(demands(RELEASED))
    assert {each for each in new_demands if each[0] in RELEASED["paths"].get(each[1], ())} == set()


def test_no_enum_has_gained_a_value_on_which_a_generated_client_would_fail():
    def enums(document):
        schemas = document["components"]["schemas"]
        return {name: set(schema["enum"]) for name, schema in schemas.items() if "enum" in schema}

    released, current = enums(RELEASED), enums(OPENAPI)
    assert released == {name: current[name] for name in released}


@pytest.mark.parametrize(("name", "flags"), COMMANDS.items())
def test_no_command_or_flag_is_gone(name, flags):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    assert set(flags.split()) <= {flag for each in command.params for flag in each.opts}
    assert {each.opts[0] for each in command.params if each.required} <= set(flags.split())


def test_no_python_name_argument_or_setting_is_gone():
    assert set(ARGUMENTS) <= set(highlow.__all__)
    parameters = list(inspect.signature(highlow.create_app).parameters)
    assert parameters[0] == "settings"
    assert set(ARGUMENTS["create_app"].split()) <= set(parameters)
    assert set(ARGUMENTS["Settings"].split()) <= set(highlow.Settings.model_fields)
