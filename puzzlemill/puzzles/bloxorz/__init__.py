"""Bloxorz: roll a block over tiles, bridges and buttons until it stands on the goal."""
