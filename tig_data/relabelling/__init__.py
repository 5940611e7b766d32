"""Apply the relabelling rule to files and bundles."""
