"""Check frames, bundles, states and priority tables, and say what to fix."""
