"""Bundles: sampled, split and checksummed datasets that `datasets.load_dataset` opens."""
