"""Solve Rush Hour, sliding-tile and Bloxorz puzzles."""
