"""The formats, as pydantic models. JSON Schemas, Polars types and fast checks are derived from them."""
