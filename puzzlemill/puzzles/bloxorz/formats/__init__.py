"""The ways of writing down Bloxorz stages."""
