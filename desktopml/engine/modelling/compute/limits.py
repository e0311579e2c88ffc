"""The sizes past which work leaves the caller's thread."""

# Past either size one fit can outlast a cancel, so it runs in a process that can be killed.
LARGE_ROWS = 1000
LARGE_CELLS = 1_000_000
