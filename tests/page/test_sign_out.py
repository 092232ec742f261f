"""Signing out of the page also takes the token from Swagger."""

import json

import pytest
from fastapi import FastAPI
from playwright.sync_api import expect

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.page.playing import choose_name, drop_request, open_account, press, stored, visit
from tests.support.swagger import execute, operation, show_only


@pytest.fixture
def expected():
    return ["ERR_FAILED", "401"]


@pytest.fixture(params=["", "/play"], ids=["at the root", "under a mount"])
def mount(request):
    return request.param


@pytest.fixture
def address(sqlite_url, mount):
    app = create_app(Settings(database_url=sqlite_url))
    if mount:
        app, game = FastAPI(), app
        app.mount(mount, game)
    with serve_privately(app) as url:
        yield url


@pytest.fixture
def page(context, mount):
    show_only(context, "create_player", "get_me", "replace_token")
    page = visit(context, f"{mount}/")
    choose_name(page, "Sam")
    open_account(page)
    return page


def open_swagger(context, path):
    swagger = context.new_page()
    swagger.goto(path)
    return swagger


def paste_token(swagger, token):
    swagger.locator(".auth-wrapper .authorize").press("Enter")
    swagger.locator(".auth-container input").fill(token)
    swagger.get_by_label("Apply credentials").press("Enter")


def all_stored(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


@pytest.mark.parametrize("is_open", [True, False], ids=["open", "closed"])
def test_swagger_forgets_the_token_and_its_replacement(context, page, mount, is_open):
    token, swagger = stored(page, "token"), open_swagger(context, f"{mount}/docs")
    paste_token(swagger, token)
    swagger.locator(".close-modal").press("Enter")
    swagger.route("**/me/token", drop_request)
    execute(operation(swagger, "replace_token"))
    assert all_stored(page).count(token) == 3
    old_entry = json.dumps({"token": {"name": "token", "schema": {}, "value": token}})
    page.evaluate("entry => localStorage.setItem('authorized', entry)", old_entry)
    if is_open:
        expect(swagger.locator(".curl")).to_contain_text(token)
        press(page, "Sign out", "Sign out")
        expect(swagger.locator(".curl")).to_have_count(0)
    else:
        swagger.close()
        press(page, "Sign out", "Sign out")
        swagger = open_swagger(context, f"{mount}/docs")
    assert execute(operation(swagger, "get_me"))[1]["code"] == "token_required"
    assert token not in all_stored(swagger) + all_stored(page) + swagger.content()


def test_a_form_left_open_at_an_untidy_address_keeps_no_token(context, page, address, mount):
    token, swagger = stored(page, "token"), open_swagger(context, f"{address}{mount}//docs/")
    paste_token(swagger, token)
    press(page, "Sign out", "Sign out")
    expect(swagger.locator(".auth-container")).to_have_count(0)
    assert execute(operation(swagger, "get_me"))[1]["code"] == "token_required"
    assert token not in all_stored(page)


def test_another_players_token_stays_in_swagger(context, page, mount):
    swagger = open_swagger(context, f"{mount}/docs")
    kim = execute(operation(swagger, "create_player"))[1]
    press(page, "Sign out", "Sign out")
    assert kim["token"] in all_stored(page)
    assert execute(operation(swagger, "get_me"))[1]["id"] == kim["id"]
