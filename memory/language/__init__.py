"""What can be read from a turn or a query with no model, in Chinese and English. No I/O."""
