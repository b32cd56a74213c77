"""Sizes past which input is refused. Each is far above real use."""

MAX_COLUMNS = 20_000
MAX_LINE_BYTES = 16 << 20
MAX_ITEMS = 1_000_000
# Levels of JSON. polars slows down with each, and overflows its stack at several hundred.
MAX_NESTING = 100

# A compressed file may unpack to the larger of these two.
MAX_UNPACKED_BYTES = 2 << 30
MAX_UNPACKED_RATIO = 200
