"""Turns what a document says into a change set, with or without a model."""
