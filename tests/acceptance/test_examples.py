"""`puzzlemill examples` writes out the files that the README uses."""

from tests.support.files import contents_of, example_files


def test_the_examples_are_written_to_the_folder_that_is_named(local):
    local.run("examples", "course/week 1")
    assert contents_of(local.folder / "course/week 1") == example_files()


def test_an_edited_example_is_only_replaced_on_request(local):
    edited = local.folder / local.write("examples/my_solver.py", "# My own work\n")
    assert "--force" in local.run("examples", code=2).stderr
    assert contents_of(edited.parent) == {"my_solver.py": b"# My own work\n"}
    assert list(edited.parent.iterdir()) == [edited]
    local.run("examples", "--force")
    local.run("examples")  # Files that are already right are in nobody's way.
    assert contents_of(edited.parent) == example_files()
