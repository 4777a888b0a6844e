"""Address a transaction's news to each recipient, in a form that mail and chats show as it is."""

import re
from collections.abc import Iterable
from pathlib import Path

from monitor.output.letter import Letter
from monitor.output.messages.news import WAY, News, near_maximum, stop_news, transaction_news
from monitor.output.phrases import clip, printable
from monitor.output.view import Viewer
from monitor.plan.load import Recipient, StudyFile
from monitor.study.events import Event
from monitor.study.events.looks import Stopped
from monitor.study.state import StudyState

_TITLE, _BODY = 150, 800  # with the title, under the 1,000 characters at which Teams cuts
_ALWAYS = {"stop", "resume", "deadline", "record"}  # what decides whether to go on booking
# Where a chat service would see a mention or a link in an id or a file name.
_ACTIVE = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)|<(?=[!@#/a-zA-Z])|\](?=\()")


def compose(
    file: StudyFile,
    state: StudyState,
    events: list[Event],
    head: str,
    state_dir: Path | None = None,
) -> list[Letter]:
    """The letters for one transaction. `state` already includes its `events`."""
    if not file.notify or not state.plans:
        return []
    letters = []
    if state.stopped and any(isinstance(event, Stopped) for event in events):
        letters += compose_stop(file, state, head, file.notify, state_dir)
    sighted, blind = _viewers(file, state, state_dir)
    both = zip(transaction_news(sighted, events), transaction_news(blind, events), strict=True)
    shared = list(both)
    for recipient in file.notify:
        pairs = [pair for pair in shared if pair[0].topic in recipient.topics | _ALWAYS]
        if "near_max" in recipient.topics:
            pairs += [(news, news) for news in near_maximum(blind, events, recipient.near_max)]
        letters += [_letter(sighted, recipient, head, *pair) for pair in pairs]
    return letters


def compose_stop(
    file: StudyFile,
    state: StudyState,
    head: str,
    recipients: Iterable[Recipient],
    state_dir: Path | None = None,
) -> list[Letter]:
    """The latest stop's letter for each of `recipients`."""
    sighted, blind = _viewers(file, state, state_dir)
    pair = stop_news(sighted), stop_news(blind)
    return [_letter(sighted, recipient, head, *pair) for recipient in recipients]


def _viewers(file: StudyFile, state: StudyState, state_dir: Path | None) -> list[Viewer]:
    return [Viewer(file, state, blind=blind, state_dir=state_dir) for blind in (False, True)]


def _letter(viewer: Viewer, recipient: Recipient, head: str, sighted: News, blind: News) -> Letter:
    hidden = _render(viewer, blind, head)
    shown = hidden if recipient.blind else _render(viewer, sighted, head)
    return Letter(sighted.event, recipient.name, sighted.topic, *shown, *hidden)


def _inert(text: str) -> str:
    return _ACTIVE.sub("\\g<0>\u200b", printable(text))


def _render(viewer: Viewer, news: News, head: str) -> tuple[str, str]:
    footer = f"\n\nEvent {clip(viewer.file.study, 60)}#{news.event}. Record head {head}"
    lines, more = news.lines, "There is more: see `seqmon status STUDY`."
    if page := viewer.file.page:  # it has a button for each command
        lines, more = [line for line in lines if not line.startswith(WAY)], "There is more."
        footer = f"\nOpen the study's page: {page}{footer}"
    lines = [_inert(viewer.advice(line)) for line in lines]
    if len("\n".join(lines)) > _BODY - len(footer):
        more = _inert(viewer.advice(more))
        lines = [*_shortened(lines, max(_BODY - len(footer) - len(more), _BODY // 2)), more]
    return clip(_inert(news.title), _TITLE), "\n".join(lines) + footer


def _shortened(lines: list[str], room: int) -> list[str]:
    """What fits. Saying what is wrong comes before the commands, and no command is cut."""
    kept = {0: clip(lines[0], room - 1)}
    room -= len(kept[0]) + 1
    for place in sorted(range(1, len(lines)), key=lambda place: lines[place].startswith(WAY)):
        if len(lines[place]) >= room:
            break
        kept[place] = lines[place]
        room -= len(lines[place]) + 1
    return [kept[place] for place in sorted(kept)]
