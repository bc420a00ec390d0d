"""The ways of writing down sliding-tile boards."""
