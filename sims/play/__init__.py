"""Playing an algorithm against an adversary: one round, one run, or many."""
