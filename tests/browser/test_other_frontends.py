from tests.support.api import OPENAPI
from tests.support.swagger import authorize, execute, take_first_steps


def test_swagger_works_from_top_to_bottom_with_no_internet(browser, sqlite_api):
    requests, statuses = [], {}
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{sqlite_api.url}/docs")
        game = take_first_steps(page)
        for block in page.locator(".opblock").all()[4:]:
            summary = block.locator(".opblock-summary-description").inner_text()
            body = {"guess": 50} if summary == "Guess the number" else None
            statuses[summary], answer = execute(page, block, game, body)
            assert statuses[summary] < 300, (summary, answer)
            if summary == "Start a game":
                game = answer
            elif summary == "Replace your token":
                authorize(page, answer["token"])  # As its description says.
            block.locator(".opblock-summary-control").click()
    assert len(statuses) == sum(map(len, OPENAPI["paths"].values()))
    assert [url for url in requests if not url.startswith(sqlite_api.url)] == []


def test_a_page_on_another_origin_reads_an_errors_code(browser, serve, sqlite_url, tmp_path):
    api, elsewhere = serve(sqlite_url), serve(f"sqlite:///{tmp_path}/other.db")
    script = """async (url) => {
        const headers = {Authorization: "Bearer undefined", "Content-Type": "application/json"};
        const response = await fetch(`${url}/games`, {method: "POST", headers, body: "{}"});
        return [(await response.json()).code, response.headers.has("X-Request-Id")];
    }"""
    with browser.new_page() as page:
        page.goto(f"{elsewhere.url}/health")
        assert page.evaluate(script, api.url) == ["invalid_token", True]
