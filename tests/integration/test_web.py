"""The web page's guards, limits and failures. Nothing here listens on any address."""

import html
import io
import math
import re
import threading
from itertools import product

import pytest

from puzzlemill.analysis.summary import summary_of
from puzzlemill.analysis.table_order import Order
from puzzlemill.client.connection import Client
from puzzlemill.client.results import BatchResults
from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.web.access import Access, kept_token
from puzzlemill.dashboard.web.solve_form import BUDGET_SECONDS, MOST_MEMORY
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import open_database
from puzzlemill.models.queries.batches import newest_batches
from puzzlemill.models.queries.history import find_run, record_of
from puzzlemill.models.tables import BatchRow
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.upkeep.prune import delete_batches
from tests.support.browser import BEARER, TOKEN
from tests.support.known_history import give_results, made_up, solved
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store
from tests.support.visitors import stranger, visitor

FORM = {"text": ONE_MOVE}


@pytest.fixture
def stored(tmp_path):
    database = open_database(f"sqlite:///{tmp_path / 'runs.db'}")
    yield database
    database.close()


@pytest.mark.parametrize("token", ["", "short"])
def test_page_is_never_opened_without_a_good_token(token):
    with pytest.raises(UsageError, match="PUZZLEMILL_TOKEN"):
        Access(token=token)


def test_made_token_is_kept_for_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / name)
    token, file = kept_token(), tmp_path / "puzzlemill/token"
    assert (kept_token(), file.stat().st_mode & 0o777) == (token, 0o600)
    file.unlink()
    assert kept_token() != token
    file.unlink()
    file.mkdir()
    with pytest.raises(UsageError, match="set one in PUZZLEMILL_TOKEN"):
        kept_token()


def test_link_signs_in_and_leaves_no_token_in_the_address(stored):
    client = stranger(stored)
    assert client.get("/runs?token=wrong").status_code == client.get("/runs").status_code == 401
    assert client.get(f"/runs?status=solved&token={TOKEN}").location == "/runs?status=solved"
    assert client.get("/runs").status_code == 200


@pytest.mark.parametrize(
    ("headers", "secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Origin": "https://localhost"}, True)],
)
def test_cookie_is_secure_behind_tls_also_when_it_is_written_again(stored, headers, secure):
    client = stranger(stored)
    signed_in = client.post("/sign-in", data={"token": TOKEN}, headers=headers)
    with_message = client.post("/solve", data={**FORM, "restarts": "2"})
    assert ["Secure" in answer.headers["Set-Cookie"] for answer in (signed_in, with_message)] == [secure] * 2


@pytest.mark.parametrize(
    ("host", "usual", "when_named"),
    [
        ("127.0.0.1:8000", 200, 200),
        ("LOCALHOST", 200, 200),
        ("[::1]:8000", 200, 200),
        ("192.0.2.7:8000", 200, 200),
        ("mill.test", 400, 200),
        ("other.test", 400, 400),
        ("localhost.other.test", 400, 400),
        ("localhost:80@other.test", 400, 400),
    ],
)
def test_only_known_host_names_are_answered(stored, host, usual, when_named):
    assert visitor(stored).get("/batches", headers={"Host": host}).status_code == usual
    assert visitor(stored, names=("mill.test",)).get("/batches", headers={"Host": host}).status_code == when_named


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_only_the_pages_own_forms_are_taken(stored, headers, status):
    assert visitor(stored).post("/solve", data=FORM, headers=headers).status_code == status
    assert len(newest_batches(stored, None)) == (status == 303)


def test_token_guards_every_route_but_the_harmless(stored):
    client = stranger(stored)
    answered = {
        rule.rule
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods
        if client.open(re.sub("<.*?>", "1", rule.rule), method=method).status_code != 401
    }
    assert answered == {"/health", "/assets/<name>", "/sign-in"}
    assert client.get("/runs", headers={"Authorization": f"Bearer {TOKEN}é"}).status_code == 401
    assert client.get("/runs", headers=BEARER).status_code == 200


def test_signing_in_lasts_until_signing_out_and_leads_to_no_other_site(stored):
    client = stranger(stored)
    assert client.post("/sign-in", data={"token": "wrong"}).status_code == 401
    answer = client.post("/sign-in", data={"token": TOKEN, "next": "//other.test"})
    assert answer.location == "/"
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert client.get("/runs").status_code == 200
    cookie = client.get_cookie("puzzlemill").value

    def status_of_a_copy():
        restarted = stranger(stored)
        restarted.set_cookie("puzzlemill", cookie)
        return restarted.get("/runs").status_code

    assert status_of_a_copy() == 200
    client.post("/sign-out")
    assert client.get("/runs").status_code == status_of_a_copy() == 401


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"text": easy_boards(101)}, "more than the 100 puzzles"),
        ({"text": easy_boards(2), "solver": "random", "restarts": "501"}, "1,002 runs"),
        ({**FORM, "restarts": "1001"}, "from 1 to 1,000"),
        ({**FORM, "time_limit": "61"}, "from 1 to 60"),
        ({**FORM, "solver": "shorten"}, "does not fit tiles"),
        ({**FORM, "solver": "astar", "parameters": "weight=0"}, "weight must be"),
        ({"text": easy_boards(3) + "1 2 3 4 5 6 7 7 0\n"}, "Line 4: tile 7 appears twice"),
        ({"text": "1 2 3 4 5 0"}, "give the field “Size”"),
        ({**FORM, "solver": "cut", "parameters": "divider=2..40", "restarts": "30"}, "1,170 runs"),
        ({"text": " "}, "paste a puzzle"),
        ({"input": "file"}, "No file is chosen"),
        ({"input": "grid", "cell": [""] * 16}, "16 blanks"),
        ({"input": "grid", "side": "3", "cell": [*"1234x6780"]}, "Row 2, column 2 has x"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_or_excessive_request_is_explained_and_stores_nothing(stored, form, message):
    answer = visitor(stored).post("/solve", data=form)
    assert answer.status_code == 400
    assert message in answer.text
    assert form.get("text", "") in html.unescape(answer.text)
    assert not newest_batches(stored, None)


@pytest.mark.parametrize("goal", ["", "blank-first", "snail", "2 1 3 4/5 6 7 8/9 10 11 12/13 14 15 0"])
def test_shuffled_board_can_reach_its_goal(stored, goal):
    client = visitor(stored)
    cells = client.post("/solve/shuffle", data={"goal": goal}).json["cell"]
    client.post("/solve", data={"input": "grid", "cell": cells, "goal": goal})
    record, board = find_run(stored, 1)
    assert (record.goal, board.obstacle()) == (goal or "blank-last", None)
    assert "problem" in client.post("/solve/shuffle", data={"goal": "in-file"}).json


def test_large_upload_is_refused(stored):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n' + b"#" * (2 << 20) + b"\r\n--b--"
    answer = visitor(stored).post("/solve", data=io.BytesIO(body), content_type="multipart/form-data; boundary=b")
    assert answer.status_code == 413
    assert "puzzlemill submit" in answer.text


def test_batch_of_the_page_is_bounded_in_time_and_memory_and_can_be_cancelled(stored):
    client = visitor(stored)
    client.post("/solve", data=FORM)
    with stored.read() as connection:
        batch = connection.execute(BatchRow.__table__.select()).one()
    assert batch.time_limit == 60
    assert batch.memory_limit <= MOST_MEMORY
    assert (batch.stop_at - batch.submitted_at).total_seconds() == pytest.approx(BUDGET_SECONDS)
    client.post(f"/batches/{batch.id}/cancel")
    assert "The run was cancelled" in client.get("/runs/1").text


def test_history_is_filtered_and_paged(database):
    store(database, easy_boards(60), "bfs", "astar")
    client = visitor(database)

    def runs(query):
        return [int(run) for run in re.findall(r'href="/runs/(\d+)"', client.get(f"/runs?{query}").text)]

    assert "solver=astar&amp;page=2" in client.get("/runs?solver=astar").text
    assert runs("solver=astar") + runs("solver=astar&page=2") == list(range(120, 0, -2))
    assert runs("batch=1&family=tiles&status=queued&source=*.txt&since=1h&sort=oldest")[:2] == [1, 2]
    assert not runs("status=solved")
    for query in ("page=0", f"batch={'9' * 30}", "source=%00", "sort=x", "solver=a:b"):
        assert client.get(f"/runs?{query}").status_code == 400
    for path in ("runs.csv?solver=a:b", "stats?by=x", "compare?a=bfs", "compare?a=bfs&b=x", "runs/1/solution?as=path"):
        assert client.get(f"/{path}").status_code == 400
    for path in ("puzzles/abc", "puzzles/%00", "runs/1/solution", "runs/1/curve.svg"):
        assert client.get(f"/{path}").status_code == 404
    for path in ("batches/2", "batches/1?page=9", "batches/1/plots/cactus.svg", "runs/999", f"runs/{'9' * 30}"):
        assert client.get(f"/{path}").status_code == 404


def test_search_takes_any_case_and_no_letter_as_special(database):
    paths = ["Übung_1.TXT", "a%b*[c]^.txt", "übung21.txt", "x\\y.txt"]
    for path in paths:
        store(database, ONE_MOVE, path=path)
    client = Client(database, Settings())
    found = {
        text: [run.source for run in client.history(search=text, sort="oldest")]
        for text in ("üBUNG", "g_1", "%", "*[C]^", "\\", "?", "1.t")
    }
    assert list(found.values()) == [paths[::2], paths[:1], paths[1:2], paths[1:2], paths[3:], [], paths[::2]]
    assert [batch.batch for batch in newest_batches(database, None, search="ÜBUNG2")] == [3]


def test_table_is_sorted_by_what_its_cells_show(database):
    made_up(database)
    as_read = BatchResults(database, 3).table(100).lines
    shown = {
        "best": lambda line: line.best and line.best.length,
        "moves:dfs": lambda line: line.cells["dfs"].length,
        "time:bfs": lambda line: line.cells["bfs"].seconds,
        "time:dfs": lambda line: line.cells["dfs"].seconds,
        "puzzle": lambda line: line.index,
    }
    for (key, value), sign in product(shown.items(), (1, -1)):
        order = Order.parse(key if sign > 0 else f"-{key}")
        paged = [line for page in (1, 2) for line in BatchResults(database, 3).table(8, page, order).lines]
        wanted = sorted(as_read, key=lambda line: math.inf if value(line) is None else sign * value(line))
        # Not the whole lines: the last digit of a mean depends on the order in which PostgreSQL adds.
        assert [(line.index, line.best) for line in paged] == [(line.index, line.best) for line in wanted]
        assert list(map(value, paged)) == pytest.approx(list(map(value, wanted)))


def test_only_a_batch_that_was_there_is_gone(database):
    for _ in range(3):
        cancel(database, store(database, ONE_MOVE))
    delete_batches(database, [1, 3])
    client = visitor(database)
    assert ["is gone" in client.get(f"/batches/{batch}").text for batch in (1, 2, 3, 4)] == [True, False, True, False]


def test_page_does_not_wait_for_a_slow_query_and_its_answer_is_not_kept_past_a_change(stored, monkeypatch):
    gate, calls = threading.Event(), []

    def slow(*arguments):
        calls.append(gate.wait())
        return summary_of(*arguments)

    monkeypatch.setattr("puzzlemill.client.figures.summary_of", slow)
    monkeypatch.setattr("puzzlemill.dashboard.web.context._KEPT_BY_COST", math.inf)
    monkeypatch.setattr("puzzlemill.dashboard.web.context._COLLECTION_SECONDS", 0)

    def finish(length):
        give_results(stored, store(stored, ONE_MOVE, rerun=True), lambda _: solved(length))
        sweep(stored)

    finish(4)
    client = visitor(stored)
    client.application.config["PATIENCE"] = 0
    try:
        assert "Working out the figures" in client.get("/batches/1").text
    finally:
        gate.set()
    client.application.config["PATIENCE"] = 600
    assert [">1.00<" in client.get(path).text for path in ("/batches/1", "/batches/1?sort=best")] == [True, True]
    assert len(calls) == 1
    finish(1)
    assert ">0.25<" in client.get("/batches/1").text


def test_csv_is_read_as_it_is_sent(stored, monkeypatch):
    store(stored, ONE_MOVE, "random", restarts=3000)
    made = []
    monkeypatch.setattr("puzzlemill.models.queries.history.record_of", lambda row: made.append(1) or record_of(row))
    answer = visitor(stored).get("/runs.csv")
    assert len(made) < 1000
    assert len(answer.text.splitlines()) == 3001


def test_database_that_is_away_gives_a_page_without_its_password(postgresql):
    url = postgresql.url("never_created")
    client = visitor(Database(url))
    for answer in (client.get("/batches"), client.get("/health"), client.post("/solve", data=FORM)):
        assert answer.status_code == 503
        assert "is away" in answer.text
        assert postgresql.password not in answer.text


def test_fault_shows_no_traceback(stored, monkeypatch):
    monkeypatch.setattr("puzzlemill.client.connection.activity", lambda _: 1 / 0)
    answer = visitor(stored).get("/workers")
    assert answer.status_code == 500
    assert "fault in Puzzlemill" in answer.text
    assert "ZeroDivisionError" not in answer.text
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
