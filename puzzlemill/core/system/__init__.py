"""What this machine has: cores, memory, processes, the cache and the log."""
