"""The model and the resolver: pure, with no I/O."""
