"""The search for the hardest puzzles on several cores: a process for each, which sends its records as it finds them."""

import os
import subprocess
import sys
import threading
from collections.abc import Generator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe, wait

from puzzlemill.core.puzzle.maker import Specimen
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.system import events, process_tree
from puzzlemill.search.annealing import Annealer, PuzzleRecipe


def records_of_processes(recipe: PuzzleRecipe, count: int) -> Generator[Specimen[Puzzle], None, None]:
    """Until each process has spent the recipe's budget. Closing the iterator ends them."""
    with ExitStack() as cleanup:
        processes = {}
        for number in range(count):
            ours, theirs = Pipe()
            with theirs:
                command = [sys.executable, "-P", "-m", "puzzlemill.worker.hardest", str(theirs.fileno())]
                process = subprocess.Popen(command, pass_fds=[theirs.fileno()], start_new_session=True)
            processes[cleanup.enter_context(ours)] = cleanup.enter_context(process)
            cleanup.callback(process.kill)
            ours.send((recipe, f"job {number}"))
        while processes:
            for link in filter(wait(processes).__contains__, list(processes)):
                try:
                    yield link.recv()
                except (EOFError, ConnectionError):
                    if code := processes.pop(link).wait():
                        events.warning(f"One of the searching processes {process_tree.ending_of(code)}.")


def _search(link: Connection) -> None:
    annealer = Annealer(*link.recv())

    def end_with_parent() -> None:
        link.poll(None)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    with suppress(BrokenPipeError):
        for record in annealer.records():
            link.send(record)


if __name__ == "__main__":
    _search(Connection(int(sys.argv[1])))
