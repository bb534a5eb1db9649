"""Result rows: their schema, their derived measures, and the Parquet folders that hold them."""
