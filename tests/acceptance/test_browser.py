"""The web page and the report, in headless Chromium."""

import io
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import Request

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import BEARER, TOKEN, button, fetch, link, serving, tab_to, visit, watched_page
from tests.support.known_history import CARS
from tests.support.mill import EXAMPLES, Mill
from tests.support.samples import ONE_MOVE, PLUGINS, easy_boards
from tests.support.services import until

THREE_MOVES = [1, 2, 3, 4, 5, 6, 7, 8, 9, "", 11, 12, 13, 10, 14, 15]
MARKUP = "<img src=x onerror=alert(1)>$\\frac$"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Mill(tmp_path_factory.mktemp("site")) as mill:
        mill.url = serving(mill, *PLUGINS).url
        yield mill


def solve(page, solver="bfs"):
    page.get_by_role("combobox", name="Solver").select_option(solver)
    button(page, "Solve").click()


def cells(page):
    return page.locator("[name=cell]:visible")


def type_board(page, url, tiles):
    page.goto(f"{url}/solve")
    for cell, tile in zip(cells(page).all(), tiles, strict=True):
        cell.fill(str(tile))


def expect_board(page, tiles):
    def typed():
        return cells(page).evaluate_all("(cells) => cells.map((cell) => cell.value)")

    until(lambda: typed() == list(map(str, tiles)))


def paste(page, url, text):
    page.goto(f"{url}/solve")
    page.get_by_label("Paste text").check()
    page.get_by_label("Puzzle text").fill(text)


def step_to_the_end(page):
    """Returns the number of moves, having checked that only the last step solves the puzzle."""
    heading = page.get_by_role("heading", name="Solved in")
    expect(heading).to_be_visible()
    moves = int(re.search(r"\d+", heading.inner_text())[0])
    for _ in range(int(page.get_by_role("slider").get_attribute("max"))):
        assert "Solved" not in page.get_by_role("status").inner_text()
        button(page, "Step forward").press("Enter")
    assert re.fullmatch(rf"Move {moves} of {moves}: .*\. Solved", page.get_by_role("status").inner_text())
    return moves


def tiles_as_drawn(page):
    """The numbers on the board in reading order."""
    return page.locator(".player text").evaluate_all(
        """(texts) => texts.map((text) => [text.getBoundingClientRect(), Number(text.textContent)])
        .sort(([a], [b]) => (Math.abs(a.y - b.y) > 5 ? a.y - b.y : a.x - b.x)).map(([, tile]) => tile)"""
    )


def test_typed_board_is_solved_and_stepped_to_the_goal(page, site):
    type_board(page, site.url, THREE_MOVES)
    solve(page)
    expect(page.get_by_role("heading", name="Solved in 3 moves")).to_be_visible()
    assert tiles_as_drawn(page) == [tile for tile in THREE_MOVES if tile]
    assert step_to_the_end(page) == 3
    expect(page.get_by_role("status")).to_have_text("Move 3 of 3: 15 left. Solved")
    until(lambda: tiles_as_drawn(page) == list(range(1, 16)))


@pytest.mark.parametrize("example", ["rushhour/market-day-6x6.csv", "bloxorz/stages.txt"])
def test_uploaded_file_is_solved_and_stepped_to_the_goal(page, site, example):
    page.goto(f"{site.url}/solve")
    page.get_by_label("Upload file").check()
    page.get_by_label("Puzzle file").set_input_files(EXAMPLES / example)
    solve(page)
    if "stages" in example:
        expect(page.get_by_role("heading", name="Best solutions")).to_be_visible()
        page.locator("tbody a").last.click()
        expect(page.get_by_role("list", name="Key")).to_contain_text("split button")
    assert step_to_the_end(page) > 5


def test_solution_is_downloaded_with_the_files_car_names_also_when_solved_again(page, site):
    def downloaded(name):
        with page.expect_download() as download:
            link(page, name).click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    table = "car,orientation,col,row,length\nX,H,1,3,2\nVan,V,3,2,2\n"
    page.goto(f"{site.url}/solve")
    page.get_by_label("Upload file").check()
    page.get_by_label("Puzzle file").set_input_files({"name": "Één6x6.csv", "mimeType": "", "buffer": table.encode()})
    solve(page)
    link(page, "Edit and solve again").click()
    button(page, "Solve").click()
    name, content = downloaded("car,move CSV")
    assert (name, content[:13]) == ("Één6x6-solution.csv", b"car,move\nVan,")
    assert content.decode() == site.run("show", "last", "--as", "course-csv").stdout
    assert downloaded("Moves")[1].split() == [b"Van-1", b"X+4"]
    assert Image.open(io.BytesIO(downloaded("GIF")[1])).n_frames > 2


def test_unsolvable_board_says_why(page, site):
    type_board(page, site.url, [*range(1, 14), 15, 14, 0])
    solve(page)
    expect(page.get_by_role("heading", name="This puzzle has no solution")).to_be_visible()
    expect(page.locator(".verdict > p")).to_contain_text(["tiles 14 and 15 swapped", "can reach the goal blank-first"])
    expect(page.get_by_text("which is odd")).to_be_hidden()
    page.get_by_text("The parity test").click()
    expect(page.get_by_text("which is odd")).to_be_visible()


def test_refused_form_marks_every_wrong_field_and_keeps_what_was_typed(page, site):
    typed = [1, 1, "x", *THREE_MOVES[3:]]
    type_board(page, site.url, typed)
    page.get_by_label("Goal").fill("spiral")
    page.get_by_text("Solver settings").click()
    for label, value in (("Parameters", "weight=0"), ("Time limit", "61"), ("Restarts", "many")):
        page.get_by_label(label).fill(value)
    solve(page, "astar")
    problems = page.get_by_role("alert")
    for message in ("1 appears twice", "column 3 has x", "Missing tiles: 2, 3", "The field “Goal” is 'spiral'"):
        expect(problems).to_contain_text(message)
    assert "--" not in problems.inner_text()
    marked = page.locator("[aria-invalid]:visible").evaluate_all("(fields) => fields.map((field) => field.name)")
    assert marked == ["cell", "cell", "cell", "goal", "parameters", "time_limit", "restarts"]
    expect_board(page, typed)
    expect(page.get_by_role("combobox", name="Solver")).to_have_value("astar")
    link(page, "Time limit").press("Enter")
    expect(page.get_by_label("Time limit")).to_be_focused()
    link(page, "Workers").click()
    page.go_back()
    expect_board(page, typed)


def test_typed_board_outlasts_a_change_of_size_and_back_and_comes_back_from_its_run(page, site):
    type_board(page, site.url, THREE_MOVES)
    cells(page).last.click()
    page.keyboard.type("9")
    expect(cells(page).last).to_have_value("9")
    cells(page).last.fill("15")
    page.get_by_role("radio", name=re.compile("^3")).check()
    expect_board(page, [1, 2, 3, 5, 6, 7, 9, "", 11])
    page.keyboard.press("ArrowRight")
    expect_board(page, THREE_MOVES)
    solve(page)
    link(page, "Edit and solve again").click()
    expect_board(page, THREE_MOVES)
    expect(page.get_by_role("combobox", name="Solver")).to_have_value("bfs")
    page.go_back()
    page.go_back()
    expect_board(page, THREE_MOVES)
    expect(page.get_by_role("combobox", name="Solver")).to_have_value("bfs")


def test_board_pasted_into_one_field_fills_the_grid_and_a_double_click_stores_it_once(page, site):
    def paste_into_grid(text):
        page.get_by_label("Type tiles").check()
        page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        cells(page).nth(5).press("Control+v")

    page.context.grant_permissions(["clipboard-write", "clipboard-read"])
    page.goto(f"{site.url}/solve")
    paste_into_grid(CARS)
    expect(page.get_by_label("Puzzle text")).to_have_value(CARS)
    paste_into_grid("1 2 3\n4 5 6\n7 _ 8\n")
    expect_board(page, [1, 2, 3, 4, 5, 6, 7, "", 8])
    before = site.count("true")
    page.get_by_role("combobox", name="Solver").select_option("bfs")
    # A real second click could come too late to send anything, so the first is played by the same request.
    page.evaluate("fetch('/solve', { method: 'POST', body: new FormData(solve) }).then((answer) => answer.url)")
    button(page, "Solve").dblclick()
    expect(page.get_by_role("heading", name="Solved in 1 move")).to_be_visible()
    assert site.count("true") == before + 1


def test_shuffle_starts_from_the_goal_and_idle_restarts_are_mentioned(page, site):
    page.goto(f"{site.url}/solve?side=3")
    page.get_by_label("Goal").fill("1 2/3 0")
    button(page, "Shuffle").click()
    until(lambda: "goal" in page.get_by_label("Goal").evaluate("(field) => field.validationMessage").lower())
    page.get_by_label("Goal").fill("snail")  # No board can reach both this and the usual goal.
    button(page, "Shuffle").click()
    expect(page.locator("[name=cell]:visible:placeholder-shown")).to_have_count(1)
    page.get_by_text("Solver settings").click()
    page.get_by_label("Restarts").fill("5")
    expect(page.get_by_text("This solver is not randomised")).to_be_visible()
    page.get_by_role("combobox", name="Solver").select_option("random")
    expect(page.get_by_text("This solver is not randomised")).to_be_hidden()
    solve(page)
    expect(page.locator("main > .notice").last).to_contain_text("“Restarts” had no effect: bfs is not randomised")
    expect(page.get_by_role("heading", name="Solved in")).to_be_visible()


def test_running_run_shows_its_best_and_its_curve_and_cancelling_asks_first(page, site):
    paste(page, site.url, ONE_MOVE)
    expect(page.locator("#solve")).to_contain_text("10 minutes after you press Solve is cancelled")
    solve(page, "improver")
    expect(page.get_by_role("heading", name="Best so far: 3 moves")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("Start: 3 moves to go")
    expect(page.locator(".verdict")).to_contain_text("It stops after 1.0 min of solving at the latest")
    expect(page.locator(".verdict")).not_to_contain_text("budget")
    page.get_by_role("img", name="lower bound over time").evaluate("(image) => image.decode()")
    link(page, "Cancel batch").click()
    expect(link(page, "No, keep it going")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".progress > .badge")).to_have_text("running")
    link(page, "Cancel batch").click()
    button(page, "Yes, cancel it").click()
    expect(page.locator(".progress > .badge")).to_have_text("cancelled")
    expect(page.get_by_text("Somebody cancelled batch")).to_be_visible()


def test_solve_page_and_player_work_by_keyboard(page, site):
    page.goto(f"{site.url}/solve")
    tab_to(page.get_by_label("Row 1, column 1"))
    page.keyboard.type(" ".join(map(str, THREE_MOVES)))
    tab_to(page.get_by_role("combobox", name="Solver"))
    page.keyboard.type("bfs")
    tab_to(button(page, "Solve"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Solved in 3 moves")).to_be_visible()
    tab_to(button(page, "Play"))
    page.keyboard.press("Space")
    expect(page.get_by_role("status")).to_contain_text("Solved")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("2 of 3")


def test_batch_is_watched_to_its_end_without_reloading(page, site):
    paste(page, site.url, ONE_MOVE)
    page.get_by_text("Solver settings").click()
    page.get_by_label("Restarts").fill("4")
    page.get_by_label("Parameters").fill("only=3")
    solve(page, "gated")
    expect(page.locator(".progress")).to_contain_text("3 of 4 runs done")
    assert "1/1" in fetch(f"{site.url}/workers", **BEARER)[1]
    site.write("gate", "")
    expect(page.locator(".progress")).to_contain_text("finished")
    page.get_by_role("img", name="Restart lengths").evaluate("(image) => image.decode()")


def test_puzzle_named_with_html_shows_as_text(page, site):
    page.goto(f"{site.url}/solve")
    page.get_by_label("Upload file").check()
    upload = {"name": "<img src=x>.txt", "mimeType": "text/plain", "buffer": ONE_MOVE.encode()}
    page.get_by_label("Puzzle file").set_input_files(upload)
    solve(page)
    expect(page.get_by_role("heading", level=1)).to_have_text(upload["name"])
    for path in ("batches", "runs", f"batches/{site.query('SELECT max(id) FROM batches')[0][0]}"):
        visit(page, f"{site.url}/{path}")
        expect(page.locator("td.phrase, td.filename, .sortable tbody th").first).to_contain_text(upload["name"])
        assert not page.locator("img[src=x]").count()


def test_form_of_another_site_is_refused(page, site):
    before = site.count("true")
    form = f'<form method="post" action="{site.url}/solve"><input name="text" value="{ONE_MOVE}"><button>Go</button>'
    page.goto((site.folder / site.write("other-site.html", form)).as_uri())
    with page.expect_response(f"{site.url}/solve") as answer:
        button(page, "Go").click()
    assert answer.value.status == 403
    assert site.count("true") == before


def test_report_works_with_no_network(browser, local):
    local.write(f"{MARKUP}.txt", easy_boards(3))
    solvers = ("--solver", "bfs", "--solver", "dfs", "--restarts", 5, "--jobs", 1)
    records = local.records("submit", f"{MARKUP}.txt", *solvers, "--name", MARKUP)
    local.environment["MPLBACKEND"] = "inline"  # As in Jupyter.
    local.run("report", "last", "-o", "report.html", "--plots", "plots", "--plot-format", "svg", "--plot-format", "png")
    assert (local.folder / "plots/cactus.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (local.folder / "plots/scatter.svg").read_text()

    with watched_page(browser, offline=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((local.folder / "report.html").as_uri())
        expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
        expect(page.locator(".sortable tbody th").first).to_contain_text(MARKUP)
        expect(page.get_by_role("region", name="Solvers").locator("tbody th")).to_have_text(["bfs", "dfs"])
        widths = page.locator("img").evaluate_all("(all) => all.map((image) => image.naturalWidth)")
        assert len(widths) >= 8, "a run that a busy machine slows down adds a plot of its improvements"
        assert all(widths)
        shortest = sorted(record["length"] for record in records if record["solver"] == "bfs")
        for order in (shortest, shortest[::-1]):
            page.get_by_role("button", name="Best").press("Enter")
            assert page.locator(".sortable tbody td:nth-child(2)").all_inner_texts() == [
                f"{length}*" for length in order
            ]
        page.get_by_role("slider").first.press("End")
        expect(page.get_by_role("status").first).to_contain_text("Solved")
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_signed_in_visitor_solves_through_a_broker_and_a_worker(page, cluster, redis):
    server = serving(cluster)
    assert TOKEN not in server.log.read_text()
    url = server.url
    page.context.set_extra_http_headers({})
    page.goto(f"{url}/solve")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Solve a puzzle")).to_be_visible()
    paste(page, url, ONE_MOVE)
    solve(page)
    expect(page.locator(".verdict")).to_contain_text("puzzlemill worker")
    worker = cluster.worker()
    assert step_to_the_end(page) == 1
    expect(page.locator(".figures")).to_contain_text(worker.name)
    link(page, "All runs of this puzzle").click()
    expect(page.get_by_role("heading", name="Best known: 1 move")).to_be_visible()
    link(page, "History").click()
    page.get_by_label("Search").fill("PASTED")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("PASTED"))
    expect(page.get_by_role("status")).to_have_text("1 run")

    redis.stop()
    paste(page, url, ONE_MOVE)
    solve(page)
    expect(page.get_by_role("alert")).to_contain_text("can't use the broker")
    expect(page.get_by_label("Puzzle text")).to_have_value(ONE_MOVE)
    assert redis.password not in page.content()
    assert cluster.count("true") == 1

    (cookie,) = page.context.cookies()
    assert fetch(f"{url}/runs", Cookie=f"{cookie['name']}={cookie['value']}")[0] == 200
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert fetch(f"{url}/runs", Cookie=f"{cookie['name']}={cookie['value']}")[0] == 401


def test_printed_link_signs_in_past_a_restart_and_each_server_of_a_host_has_its_own_cookie(browser, local):
    def printed_link(server):
        return until(lambda: re.search(r"http://\S+\?token=\w+", server.log.read_text()))[0]

    def heading(url):
        page.goto(url)
        return page.get_by_role("heading", level=1).inner_text()

    local.environment["XDG_DATA_HOME"] = str(local.folder)
    first, second = (serving(local, token="") for _ in range(2))
    with watched_page(browser) as page:
        assert [heading(url) for url in (first.url, printed_link(first), second.url)] == [
            "Sign in",
            "Batches",
            "Sign in",
        ]
        assert heading(printed_link(second)) == "Batches"
        assert page.url == f"{second.url}/batches"
        button(page, "Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        first.terminate()
        first.wait()
        again = serving(local, "--port", first.url.rpartition(":")[2], token="")
        assert (printed_link(again), heading(first.url)) == (printed_link(first), "Batches")
    behind_tls = Request(printed_link(again), headers={"X-Forwarded-Proto": "https"})
    with closing(HTTPConnection(behind_tls.host)) as connection:
        connection.request("GET", behind_tls.selector, headers=behind_tls.headers)
        assert "Secure" in connection.getresponse().headers["Set-Cookie"]
