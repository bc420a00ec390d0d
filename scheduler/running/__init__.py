"""From a queued run to its one result."""
