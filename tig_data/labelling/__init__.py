"""The relabelling rule, with its settings and the columns that it reads."""
