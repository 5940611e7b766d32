"""Files as they come: the one reader and the one writer of tables."""
