"""This folder is installed as `puzzlemill.examples`, so that `puzzlemill examples` can write it out."""
