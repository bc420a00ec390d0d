"""What the web page says of a made-up history, in headless Chromium, beside what the command line says."""

import re
import threading
from unittest.mock import patch

import pytest
from playwright.sync_api import expect
from sqlalchemy import insert, update

from puzzlemill.client.connection import Client
from puzzlemill.models.clock import now
from puzzlemill.models.tables import BatchRow, ImprovementRow, RunRow
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.upkeep.prune import delete_batches
from tests.support.browser import BEARER, button, filled_in, link, serving, tab_to, visit, watched_page
from tests.support.in_process import command
from tests.support.known_history import TIMEOUT, give_results, set_result, solved
from tests.support.mill import Mill
from tests.support.samples import easy_boards, shuffled_line
from tests.support.scheduling import runs, store, take
from tests.support.services import until
from tests.support.visitors import visitor

PUZZLES = 120
DUEL, SWEEP = 1, 2


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The server leaves these batches alone, since they are not in its queue."""

    def duel(run):
        length = 300 - 2 * run.number
        if run.spec == "astar":
            return solved(length, run.number / 100, optimal=True)
        return TIMEOUT if run.number == 7 else solved(length + run.number % 2, run.number / 25)

    with Mill(tmp_path_factory.mktemp("site")) as mill:
        database = mill.database
        store(database, easy_boards(PUZZLES), "astar", "bfs", path="Week2-Boards.txt", name="Élite duel")
        give_results(database, DUEL, duel)
        store(database, easy_boards(2), "cut:divider=2,5,20", restarts=5, path="again.txt", name="tuning")
        give_results(database, SWEEP, lambda run: solved(400 + run.params["divider"] + (run.seed - 3) ** 2, run.id))
        mill.url = serving(mill).url
        yield mill


def rows(page, name):
    table = page.get_by_role("region", name=name, exact=True)
    expect(table).to_be_visible()
    filled_in(page)
    return table.locator("tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText.trim()))"
    )


def printed(site, *arguments):
    """The rows of a command's tables, and all that it prints."""
    text = command(site.database_url, *arguments, "--format", "markdown").stdout.replace("\\", "")
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]], text


def new_batch(site, seed, *specs, **options):
    """On a board that no other test has. Returns the id of its first run too."""
    batch = store(site.database, shuffled_line(seed, side=4), *specs, **options)
    return batch, runs(site.database, batches=(batch,))[0].run


def test_batch_leads_with_the_figures_and_the_comparison_of_the_command_line(page, site):
    visit(page, f"{site.url}/batches/{DUEL}")
    solvers, (compared, text) = rows(page, "Solvers"), printed(site, "compare", "astar", "bfs", "--batch", DUEL)
    assert [row[:-1] for row in solvers] == printed(site, "stats", "--batch", DUEL)[0]
    assert solvers[0][-1] == "1.2 min"  # 0.01 s + 0.02 s + ... + 1.2 s
    assert rows(page, "Comparison") == compared[:2]
    sentences = page.locator(".comparison :is(p, li)").all_inner_texts()
    assert "astar is 4.00 times as fast" in " ".join(sentences)
    assert [sentence for sentence in sentences if sentence not in text] == []
    expect(page.get_by_role("heading", level=2)).to_contain_text(["Solvers", "Comparison", "Plots", "Results"])


def test_stats_compare_best_and_the_csv_equal_the_command_lines_and_work_by_keyboard(page, site):
    def go(name):
        tab_to(link(page, name))
        page.keyboard.press("Enter")
        expect(page.locator("[aria-current=page]")).to_have_text(name)
        filled_in(page)

    def send(typed, action):
        for label, text in typed.items():
            tab_to(page.get_by_label(label).first)
            page.keyboard.type(text)
        tab_to(button(page, action))
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(site.url)
    go("Stats")
    send({"Then by": "divider", "Measure": "length"}, "Show")
    assert rows(page, "Stats") == printed(site, "stats", "--by", "solver", "--by", "divider", "--measure", "length")[0]
    go("Compare")
    send({"This": "tuning", "Against": str(DUEL)}, "Compare")
    differing = [(*first.split("\n"), others) for first, *others in rows(page, "Where the best solutions differ")]
    shown = rows(page, "Comparison") + [[name, *others, goal] for name, goal, others in differing]
    assert shown == [
        row for row in printed(site, "compare", "tuning", DUEL)[0] if row[0] != "Puzzle" and row[0][0] not in ":-"
    ]
    go("Best")
    listed = [[name.split("\n")[0], *others] for name, *others in rows(page, "Best solutions")]
    assert listed == [row[:-1] for row in printed(site, "best")[0]]
    go("History")
    send({"Search": "éLITE", "Order": "Oldest"}, "Find")
    expect(page.locator(".count")).to_have_text(f"{2 * PUZZLES} runs")
    tab_to(link(page, "Download CSV"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    exported = command(site.database_url, "history", "--batch", DUEL, "--sort", "oldest", "--format", "csv").stdout
    assert download.value.path().read_text() == exported


def test_sweep_has_its_plot_and_restarts_and_the_user_picks_puzzle_and_measure(page, site):
    visit(page, f"{site.url}/batches/{SWEEP}")
    expect(page.locator(".gallery img").first).to_have_attribute("alt", "cut: length by divider")
    spread = next(row for row in printed(site, "wait", SWEEP)[0] if row[:3] == ["again.txt", "cut:divider=2", "5/5"])
    best, median, worst, _, seed = spread[3:8]
    assert (best, median, worst, seed) == ("402", "403", "411", "3")
    assert rows(page, "Results")[0][2].split("\n") == ["402", "5 of 5 solved", "median 403, worst 411", "best seed 3"]
    page.get_by_label("Measure").select_option("time")
    page.get_by_role("combobox", name="Puzzle").select_option("again.txt #2")
    button(page, "Draw").click()
    page.get_by_role("img", name="cut: time by divider").evaluate("(image) => image.decode()")
    expect(page.get_by_role("img", name="Restart lengths")).to_have_attribute("alt", "Restart lengths: again.txt #2")


def test_sorting_takes_in_the_whole_batch_and_a_phone_keeps_the_names_in_view(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, f"{site.url}/batches/{DUEL}")
    table = page.get_by_role("region", name="Results")
    for way, first in (("ascending", "60*"), ("descending", "298*")):
        link(table, "Best").press("Enter")
        expect(table.locator("[aria-sort]")).to_have_attribute("aria-sort", way)
        assert rows(page, "Results")[0][1] == first
    table.evaluate("(box) => box.scrollTo({ left: box.scrollWidth })")
    assert table.evaluate("(box) => box.scrollLeft") > 50
    assert table.locator("tbody th").first.bounding_box()["x"] >= table.bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_search_finds_parts_of_names_and_a_puzzle_has_its_runs_under_every_name(page, site):
    visit(page, f"{site.url}/batches?q=week2-bo")
    expect(page.locator(".count")).to_have_text("1 batch")
    visit(page, f"{site.url}/best?q=AGAIN")
    link(page, "again.txt #2").click()
    expect(page.get_by_role("heading", name="Best known: 296 moves")).to_be_visible()
    expect(page.locator(".names li")).to_have_text(["Week2-Boards.txt #2", "again.txt #2"])
    expect(page.get_by_role("heading", name="17 runs")).to_be_visible()
    assert len(rows(page, "Runs")) == 17


def test_run_is_judged_by_the_whole_history(page, site):
    def verdict(number):
        visit(page, f"{site.url}/runs/{2 * number}")
        return page.locator(".verdict").inner_text()

    assert "Run 1 found a shorter solution of 298 moves, which is proved" in verdict(1)
    assert "No shorter solution exists: another run has proved that" in verdict(2)
    assert "Run 13 found a solution of 286 moves" in (timed_out := verdict(7))
    assert "may" not in timed_out


def test_timeout_names_its_limit_and_offers_a_higher_one(page, site):
    batch, run = new_batch(site, 1, time_limit=5)
    give_results(site.database, batch, lambda _: TIMEOUT)
    visit(page, f"{site.url}/runs/{run}")
    expect(page.get_by_role("heading", name="The time limit of 5.00 s ran out")).to_be_visible()
    expect(page.locator(".verdict")).to_contain_text(f"puzzlemill retry {batch} --time-limit 50s")
    link(page, "Solve it again with 60 s").click()
    expect(page.get_by_label("Time limit")).to_have_value("60")


def test_bound_and_curve_of_a_running_run_are_kept_fresh(page, site):
    batch, run = new_batch(site, 2, queue="bounds")
    take(site.database, batch, seconds=3600)
    visit(page, f"{site.url}/runs/{run}")
    expect(page.get_by_role("heading", name="Solving…")).to_be_visible()
    with site.database.write() as connection:
        connection.execute(
            insert(ImprovementRow).values(run_id=run), [{"seconds": at, "lower_bound": 20 * at} for at in (1, 2)]
        )
        connection.execute(update(RunRow).where(RunRow.id == run).values(lower_bound=40))
    expect(page.locator(".verdict")).to_contain_text("Any solution needs at least 40 moves")
    page.get_by_role("img", name="lower bound over time").evaluate("(image) => image.decode()")


def test_improvement_leaves_a_replay_in_use_and_the_focus_alone_and_the_time_goes_on(page, site):
    def improve(detours, seconds):
        moves = ["U", "D"] * detours + ["R"]
        set_result(
            site.database, run, length=len(moves), moves=" ".join(moves), solve_seconds=seconds, cpu_seconds=seconds
        )
        expect(page.get_by_role("heading", name=f"Best so far: {len(moves)} moves")).to_be_visible()
        expect(page.locator("#figures")).to_contain_text(f"{seconds}.00 s")
        expect(page.locator(".moves li")).to_have_count(len(moves))

    batch = store(site.database, "1 2 3/4 5 6/7 8 9/10 0 11", queue="replays")
    take(site.database, batch, seconds=3600)
    run = runs(site.database, batches=(batch,))[0].run
    visit(page, f"{site.url}/runs/{run}")
    improve(4, 2)
    link(page, "GIF").focus()
    improve(3, 3)
    expect(page.get_by_role("status")).to_have_text("Start: 7 moves to go")
    expect(link(page, "GIF")).to_be_focused()
    button(page, "Step forward").press("Enter")
    improve(2, 4)
    expect(page.get_by_role("status")).to_contain_text("Move 1 of 7")
    expect(button(page, "Step forward")).to_be_focused()
    link(page, "Replay the shortest").click()
    expect(page.get_by_role("status")).to_have_text("Start: 5 moves to go")


def test_every_link_and_button_on_a_phone_is_large_enough_for_a_finger(browser, site):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with watched_page(browser, extra_http_headers=BEARER, **phone) as page:
        for path in ("batches", f"batches/{SWEEP}", "runs", "runs/2", "best", "solve"):
            visit(page, f"{site.url}/{path}")
            small = page.locator(":is(a, button, summary):visible").evaluate_all(
                """(all) => all.filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
                .map((each) => [each.textContent, each.offsetWidth, each.offsetHeight])"""
            )
            assert (small, page.evaluate("document.documentElement.scrollWidth")) == ([], 360), path


def test_open_page_tells_of_one_running_run_then_of_the_budgets_end_and_then_of_the_pruning(page, site):
    batch, _ = new_batch(site, 3, "random", restarts=50, budget=600)
    take(site.database, batch, most=38, seconds=3600)
    visit(page, f"{site.url}/batches/{batch}")
    expect(page.locator(".outcomes li")).to_have_text(["queued 49", "running 1"])
    assert "49 queued, 1 running" in printed(site, "status", batch)[1]
    with site.database.write() as connection:
        connection.execute(update(BatchRow).where(BatchRow.id == batch).values(stop_at=now(-1), submitted_at=now(-601)))
    cancel(site.database, batch)
    expect(page.locator(".progress > .badge")).to_have_text("stopping")
    give_results(site.database, batch, lambda run: solved(60) if run.seed < 2 else {"status": "cancelled"})
    expect(page.locator(".progress > .badge")).to_have_text("cancelled")
    expect(page.locator(".progress")).to_contain_text("2 of 50 runs done")
    expect(page.get_by_text("ran out of its budget of 10.0 min")).to_be_visible()

    batch, _ = new_batch(site, 4)
    visit(page, f"{site.url}/batches/{batch}")
    delete_batches(site.database, [batch])
    expect(page.get_by_role("heading", name="This batch is gone")).to_be_visible()


def test_page_fills_in_when_its_figures_are_ready_and_keeps_what_was_typed(page, site):
    impatient, gate = visitor(site.database), threading.Event()
    impatient.application.config["PATIENCE"] = 0
    with patch.object(Client, "stats", lambda *_, **__: iter(gate.wait, True)):
        placeholder = impatient.get("/stats").text
    gate.set()
    page.route("**/stats", lambda route: route.fulfill(body=placeholder, content_type="text/html"))
    page.goto(f"{site.url}/stats")
    expect(page.get_by_text("Working out the figures")).to_be_visible()
    page.get_by_label("Measure").select_option("cpu")
    page.unroute("**/stats")
    assert "astar" in [row[0] for row in rows(page, "Stats")]
    expect(page.get_by_label("Measure")).to_have_value("cpu")


def test_refresh_between_press_and_release_does_not_swallow_the_click(page, site):
    """The first refresh is held up, because none follows one that waits for the release."""
    held = []
    page.route("**", lambda route: held.append(route) if route.request.resource_type == "fetch" else route.continue_())
    visit(page, f"{site.url}/batches")
    link(page, f"Batch {SWEEP}").hover()
    page.mouse.down()
    new_batch(site, 5, name="newcomer")
    until(lambda: page.title() and held)  # Playwright runs the handler only during a call.
    with page.expect_response(lambda response: "newcomer" in response.text()):
        held[0].continue_()
    page.evaluate("new Promise((wake) => setTimeout(wake, 200))")  # Time enough to replace the list, if it would.
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"/batches/{SWEEP}$"))
