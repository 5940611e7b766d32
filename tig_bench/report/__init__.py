"""Runs beside their baselines, as a page and as a Markdown table."""
