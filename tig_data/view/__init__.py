"""Self-contained HTML pages that show game states on the map."""
