"""The checks that need the store or an upload. `rules.checks` has those that need neither."""
