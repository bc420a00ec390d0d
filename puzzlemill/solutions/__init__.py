"""Solutions as text: their notations, their files, and grading a folder of them."""
