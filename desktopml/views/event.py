"""The sentence by which every verdict on two classes says which of them it calls the event."""

from desktopml.text import Message, msg


def event_text(classes: tuple[str, ...], positive: int | None) -> Message | None:
    return None if positive is None else msg("The event is “{name}”.", name=classes[positive])
