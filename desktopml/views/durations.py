"""Lengths of time in words."""

from desktopml.text import Message, msg


def duration(seconds: float) -> Message:
    """As roughly as an estimate deserves."""
    if seconds < 90:
        return msg("{seconds:.0f} s", seconds=max(1.0, seconds) if seconds < 20 else 5 * round(seconds / 5))
    if seconds < 90 * 60:
        return msg("{minutes:.0f} min", minutes=seconds / 60)
    return msg("{hours:.1f} h", hours=seconds / 3600)
