"""The command line without the second that a new process costs, for tests whose point is not the process."""

from click.testing import CliRunner

from puzzlemill.cli.main import program


def command(database_url, *arguments, code=0):
    settings = {"PUZZLEMILL_DATABASE_URL": database_url, "PUZZLEMILL_BROKER_URL": ""}
    done = CliRunner(env=settings).invoke(program, list(map(str, arguments)), prog_name="puzzlemill")
    assert done.exit_code == code, done.output
    return done
