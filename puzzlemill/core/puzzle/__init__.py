"""What a puzzle family is: its rules, formats and pictures."""
