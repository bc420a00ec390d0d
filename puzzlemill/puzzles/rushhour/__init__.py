"""Rush Hour: slide cars along their lanes until the red one reaches the exit."""
