"""Sliding tiles: the 15-puzzle on any rectangle, with any goal."""
