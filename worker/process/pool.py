"""A slot's solver processes. Each is for one plug-in, or for the built-in solvers, and only a few are kept."""

from puzzlemill.worker.process.child import Child
from puzzlemill.worker.process.protocol import Load

MOST_CHILDREN = 3
_QUICK_LOAD_SECONDS = 0.1
"""Of CPU: less than it takes to start another keeper."""


class Pool:
    def __init__(self) -> None:
        self._children = [Child()]
        """The one that was used last comes last."""
        self._compiled: set[Load] = set()

    def child_for(self, load: Load, *, compiled: bool) -> Child:
        """The one that has this load, or else the one that is cheapest to give it to.

        `compiled` says that its runs use kernels, which are slow to load again.
        """
        for dead in [child for child in self._children if not child.alive]:
            self._drop(dead)
        if compiled:
            self._compiled.add(load)
        child = next((each for each in self._children if each.load == load), None) or self._spare()
        self._children = [*(each for each in self._children if each is not child), child]
        return child

    def close(self) -> None:
        for child in self._children[:]:
            self._drop(child)

    def _spare(self) -> Child:
        if cheap := [child for child in self._children if self._is_cheap(child)]:
            return cheap[0]
        if len(self._children) >= MOST_CHILDREN:
            self._drop(self._children[0])
        return Child()

    def _is_cheap(self, child: Child) -> bool:
        quick = child.ready is not None and child.ready.cpu_seconds < _QUICK_LOAD_SECONDS
        return child.load is None or (quick and child.load not in self._compiled)

    def _drop(self, child: Child) -> None:
        child.kill()
        self._children.remove(child)
