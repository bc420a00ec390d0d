"""`tune`: finding good parameters within a budget, without running the whole grid."""
