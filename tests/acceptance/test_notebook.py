"""The notebook of docs/python.md, in a real Jupyter kernel."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from tests.support.mill import ROOT
from tests.support.samples import ONE_MOVE, PLUGINS
from tests.support.services import until


@pytest.fixture
def kernel(local):
    """A kernel in the mill's folder, with its settings."""
    manager = KernelManager()
    manager.start_kernel(cwd=str(local.folder), env=local.environment)
    yield manager
    manager.shutdown_kernel(now=True)


def execute(kernel, *cells):
    """The text that each cell shows."""
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    client = NotebookClient(notebook, km=kernel)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    return ["".join(out.get("text") or out.data["text/plain"] for out in cell.outputs) for cell in notebook.cells]


def test_the_notebook_of_the_docs_runs(local, kernel):
    section = (ROOT / "docs/python.md").read_text().partition("## A notebook")[2].partition("\n## ")[0]
    local.run("examples")
    submitted, waited, medians, best, closed = execute(kernel, *re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    assert submitted == closed == ""
    assert "Warning" not in waited
    assert re.search(r"bfs +17\.0", medians)
    assert "examples/rushhour/market-day-6x6.csv 1 21 True" in best
    assert local.count("status = 'solved'") == 5 * (1 + 20)


def test_interrupting_the_kernel_loses_nothing(local, kernel):
    execute(
        kernel,
        f"""import puzzlemill
batch = puzzlemill.connect().submit(
    puzzlemill.parse({ONE_MOVE!r}), solvers=["gated:only=2"], plugins=[{str(PLUGINS[1])!r}], restarts=4
)""",
    )
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(execute, kernel, "batch.wait(progress=True)")
        try:
            until(lambda: waiting.done() or (list(local.folder.glob("waiting-*")) and local.count("status = 'solved'")))
        finally:
            kernel.interrupt_kernel()
        with pytest.raises(CellExecutionError, match="KeyboardInterrupt"):
            waiting.result()
    finished = local.query("SELECT id, finished_at FROM runs WHERE status = 'solved'")
    assert local.count("status = 'queued'") == 4 - len(finished) > 0

    local.write("gate", "")
    _, outcome = execute(kernel, "batch.wait()", "print(*(f'{run.status} {run.attempts}' for run in batch.runs()))")
    assert outcome.split() == ["solved", "1"] * 4
    assert set(finished) <= set(local.query("SELECT id, finished_at FROM runs"))
