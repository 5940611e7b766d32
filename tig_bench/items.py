"""A bundle's rows as the flat items that tasks and baselines score."""

import polars as pl

from tig_data.bundle.reading import Bundle


def items_of(bundle: Bundle, split: str, limit: int | None = None) -> pl.DataFrame:
    """The state is JSON text. Each item names its bundle and candidates, so that saved samples stand alone."""
    return (
        bundle.rows(split)
        .slice(0, limit)
        .select(
            "id",
            "match_id",
            "game",
            "won",
            "label",
            pl.col("state").struct.json_encode().str.replace_all(r'"\w+":null,|,"\w+":null', ""),
            bundle=pl.lit(bundle.title),
            candidates=pl.lit(" ".join(bundle.manifest.candidates)),
        )
        .collect()
    )
