"""A macro-level Honor of Kings: its rules, scripted players, and the recording of their matches."""
