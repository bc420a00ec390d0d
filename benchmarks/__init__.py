"""Speed and memory, as ratios measured in one run. docs/benchmarks.md has the commands and the results."""
