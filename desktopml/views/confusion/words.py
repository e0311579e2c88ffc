"""Numbers as these pages say them."""

from desktopml.engine.study.intervals import Estimate
from desktopml.text import UNDEFINED, Message, Text, msg

INTERVAL = msg("95% interval")


def with_limits(estimate: Estimate) -> Message:
    if estimate.low is None:
        return msg("{value:.2f}", value=estimate.value)
    return msg("{value:.2f} ({limits})", value=estimate.value, limits=limits_text(estimate))


def limits_text(estimate: Estimate, style: str = ".2f") -> Text:
    low, high = estimate.low, estimate.high
    if low is None:
        return UNDEFINED
    if style == ".2f":
        return msg("{low:.2f} to {high:.2f}", low=low, high=high)
    if style == ".3f":
        return msg("{low:.3f} to {high:.3f}", low=low, high=high)
    return msg("{low} to {high}", low=low, high=high)


def sentences(*parts: Message | None) -> Message:
    first, *rest = (part for part in parts if part is not None)
    return msg("{first} {second}", first=first, second=sentences(*rest)) if rest else first
