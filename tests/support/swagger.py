"""Using Swagger as a person does who copies nothing from one response into the next request."""

import json

from tests.support.api import middle

# Returns what Swagger shows of a response, once that differs from `earlier`. Every response differs
# in its X-Request-Id, and every failure is shown without one.
_SHOWN = """([block, earlier]) => {
    const row = block.querySelector(".live-responses-table .response");
    return row && row.textContent !== earlier && {
        status: parseInt(row.querySelector(".response-col_status").textContent) || null,
        body: row.querySelector(".highlight-code code")?.textContent,
    };
}"""

_NO_ANIMATIONS = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`*, ::before, ::after {
        transition: none !important;
        animation: none !important;
    }`);
    document.adoptedStyleSheets = [sheet];
}"""


def stop_animations(context):
    """Swagger animates most changes, and a browser with no GPU works hard for each frame."""
    context.add_init_script(_NO_ANIMATIONS)


def show_only(context, *operation_ids):
    """Make Swagger quick: list only these operations, or all, and document none of their responses.

    Swagger spends most of its time on drawing documentation, and draws it again at every change.
    """

    def shorten(route):
        url = route.request.url.replace("highlow.test", "127.0.0.1")
        document = route.fetch(url=url).json()
        for operations in document["paths"].values():
            for method, operation in list(operations.items()):
                operation["responses"] = {"default": {"description": ""}}
                operation["tags"] = operation.get("tags", [])[-1:]  # List it only once.
                if operation_ids and operation["operationId"] not in operation_ids:
                    del operations[method]
        schemas, used = document["components"]["schemas"], {}
        for _ in ("used by a request", "used by one of those"):
            text = json.dumps([document["paths"], used])
            used = {name: schema for name, schema in schemas.items() if f'/{name}"' in text}
        document["components"]["schemas"] = used
        route.fulfill(json=document)

    context.route("**/openapi.json", shorten)
    stop_animations(context)


def operation(page, operation_id):
    return page.locator(f"[id$=-{operation_id}]").last


def press_execute(block, body=None):
    if "is-open" not in block.get_attribute("class"):
        block.locator(".opblock-summary-control").press("Enter")
    # Execute appears at once, but does nothing until Swagger has read and drawn the operation.
    block.locator(".responses-wrapper").wait_for()
    if body is not None:
        block.locator("textarea").fill(json.dumps(body))
    block.locator("button.execute").press("Enter")


def shown_response(block, earlier=None):
    """Wait for a response, and return its status and body. A network failure has neither."""
    arguments = [block.element_handle(), earlier]
    shown = block.page.wait_for_function(_SHOWN, arg=arguments, polling=10).json_value()
    return shown["status"], json.loads(shown["body"] or "null")


def execute(block, body=None):
    """Open an operation, press Execute, and return the status and the body that Swagger shows."""
    earlier = block.evaluate(
        "block => block.querySelector('.live-responses-table .response')?.textContent"
    )
    press_execute(block, body)
    return shown_response(block, earlier)


def take_first_steps(page):
    """Follow the introduction, and return the game that was won."""
    sign_up, start, guess, board = (page.locator(".opblock").nth(step) for step in range(4))

    def execute_and_close(block, body=None):
        result = execute(block, body)[1]
        block.locator(".opblock-summary-control").press("Enter")  # An open one slows the page.
        return result

    player = execute_and_close(sign_up, {"name": "Sam"})
    execute_and_close(start)
    game = execute(guess)[1]["game"]
    while game["status"] == "in_progress":
        game = execute(guess, {"guess": middle(game)})[1]["game"]
    own_row = execute(board)[1]["me"]
    assert (own_row["player"]["id"], own_row["skill"]) == (player["id"], 10)
    return game
