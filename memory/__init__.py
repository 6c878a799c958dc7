"""What is remembered of a user and of a conversation."""
