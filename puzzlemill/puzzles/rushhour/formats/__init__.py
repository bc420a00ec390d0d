"""The ways of writing down Rush Hour boards."""
