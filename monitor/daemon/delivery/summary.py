"""Several letters that have piled up, as one message."""

import re

from monitor.output.letter import Letter
from monitor.output.messages import notice

LIMIT = 999  # characters; Teams cuts off the rest
_SHOWN = 6
_HEAD = re.compile(r"Record head [0-9a-f]{64}$")


def _text(letter: Letter, blind: bool, study: str) -> tuple[str, str]:
    if not blind:
        return letter.title, letter.body
    return letter.blind_title or notice(study, "news"), letter.blind_body or "See `seqmon status`."


def summarise(letters: list[Letter], blind: bool, study: str) -> tuple[str, str]:
    """Title and text of one message that stands for all of `letters`."""
    texts = [_text(letter, blind, study) for letter in letters]
    if len(texts) == 1:
        return texts[0]
    events = [x.event for x in letters if x.event > 0] or [0]
    footer = f"See `seqmon status` for all. Events {min(events)} to {max(events)}."
    heads = [head for _, body in texts for head in _HEAD.findall(body)]
    footer = " ".join([footer, *heads[-1:]])
    title = notice(study, f"{len(texts)} notices")
    room = LIMIT - len(title) - len(footer) - 40
    shown = texts[-_SHOWN:]
    lines = [f"{len(texts) - len(shown)} earlier notices, then:"] if shown != texts else []
    for subject, body in shown:
        text = body.rpartition("\n\nEvent ")[0] or body  # one footer serves them all
        line = f"{subject.removeprefix(notice(study, ''))}: {' '.join(text.split())}"
        share = room // len(shown) - 1
        lines.append(line if len(line) <= share else line[: share - 3] + "...")
    return title, "\n".join([*lines, footer])
