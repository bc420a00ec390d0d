"""What a user can ask of the job system. The command line, the web page and `puzzlemill.connect` all use it."""
