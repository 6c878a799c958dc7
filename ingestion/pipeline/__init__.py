"""Turns an upload into exactly one draft, however often its job is started or stopped."""
