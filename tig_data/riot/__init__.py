"""League of Legends matches, from Riot's match-v5 files."""
