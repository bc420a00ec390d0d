"""How restarts scale with Celery workers: `python -m benchmarks.scaling [PART...]`."""

from statistics import median

from benchmarks.harness import cluster, corpus, main, report, span
from tests.support.samples import PLUGINS, WITH_PLUGINS


def two_workers() -> None:
    board, seconds, results = corpus("rushhour/course/Rushhour12x12_7.csv"), {1: [], 2: []}, set()
    for workers in (1, 2) * 3:
        with cluster() as mill:
            for _ in range(workers):
                mill.worker()
            mill.run("submit", board, "--solver", "shorten", "--restarts", 600, "--seed", -600)
            records = mill.records("submit", board, "--solver", "shorten", "--restarts", 2000)
        seconds[workers].append(span(records))
        results.add(tuple(tuple(record["moves"]) for record in records))
    one, two = median(seconds[1]), median(seconds[2])
    sameness = "identical" if len(results) == 1 else "DIFFERENT"
    measured = f"{one:.2f} s on one, {two:.2f} s on two: {one / two:.2f} times; {sameness} results"
    report("2,000 shorten restarts", measured, "at least 1.8", one / two >= 1.8 and len(results) == 1)


def many_slots() -> None:
    for slots in (8, 32, 64):
        with cluster() as mill:
            for _ in range(slots // 8):
                mill.worker("--concurrency", "8", *PLUGINS)
            mill.run("submit", *WITH_PLUGINS, "--solver", "sleeper:seconds=2", "--restarts", 2 * slots)
            for seconds in (1.0, 0.1):
                runs = round(20 * slots / seconds)
                records = mill.records(
                    "submit", *WITH_PLUGINS, "--solver", f"sleeper:seconds={seconds}", "--restarts", runs
                )
                efficiency = 20 / span(records)
                least = 0.9 if seconds == 1 else 0.85
                target = (f"at least {least:.0%}", efficiency >= least) if slots == 64 else ()
                report(f"{slots} slots, {runs:,} sleeps of {seconds} s", f"{efficiency:.1%} efficient", *target)


if __name__ == "__main__":
    main({"two-workers": two_workers, "many-slots": many_slots})
