"""A label that the plan does not name, and that others do not have, is probably a slip."""

from monitor.read.missing import quoted
from monitor.score.recipe import recipe_for
from monitor.study.census import FEWEST, Census, label_name
from monitor.study.draft import Draft
from monitor.study.events.rulings import Notice
from monitor.study.misspelt import hold_for
from monitor.study.moment import Moment
from monitor.study.rows import present_readings
from monitor.study.state import Participant
from monitor.study.verdict import Verdict, held


def odd_labels(moment: Moment, person: Participant) -> Verdict | None:
    """Hold someone for a slip in their own labels, or else for one in the plan's."""
    return _own_slip(moment.census, person) or hold_for(moment.misspelt, person)


def is_their_result(moment: Moment, person: Participant, slip: Verdict | None) -> bool:
    """Whether the doubted word is the one answer that they are scored by.

    Then they must not be left out of a look for it, which would bias the look; it waits instead.
    """
    if slip is None:
        return False
    measured = recipe_for(moment.state.plan, "").measured
    return any(
        reading.usable == 1 and word.key[0] in measured and label_name(word) in slip.labels
        for reading in present_readings(moment.state, person)
        for word in reading.words
    )


def _own_slip(census: Census, person: Participant) -> Verdict | None:
    """Hold whoever is alone with a label on which a trial depends.

    Two can make the same slip, so the hold lasts until half the participants have the label.
    """
    odd = {
        name: word
        for reading in present_readings(census.state, person)
        for word in reading.words
        if word.matters and _is_rare(census, name := label_name(word))
        if census.labels.count(name) == 1 or name in person.labels
    }
    if not odd:
        return None
    found = [
        f"row {word.row} has {quoted(word.word) if word.word else 'nothing'} under {word.column}"
        for word in list(odd.values())[:3]
    ]
    more = f", and {len(odd) - 3} more such labels follow" if len(odd) > 3 else ""
    verdict = held(
        "label",
        f"In {census.state.names(person.rows)}, {'; '.join(found)}{more}. The plan does not name "
        "that and other participants do not have it. If it is a slip, correct it: it is never "
        "taken for another label.",
    )
    verdict.labels = list(odd)
    return verdict


def _is_rare(census: Census, name: str) -> bool:
    read = len(census.read)
    rare = read >= FEWEST and 2 * census.labels.count(name) < read
    return rare and name not in census.state.rulings


def announce_labels(draft: Draft, census: Census) -> None:
    """Say once that a label which the plan does not name is had by several, but under half."""
    state = draft.state
    for name in census.mattering.of:
        owners = census.labels.of[name]
        several = len(owners) > 1 and name not in state.notices and _is_rare(census, name)
        if several and not owners.isdisjoint(census.read):  # or they are another experiment's
            ids = ", ".join(state.participants[serial].id for serial in sorted(owners)[:5])
            reason = (
                f"{len(owners)} participants (such as {ids}) have the {name}, which the plan does "
                "not name and most others do not have. If it is a slip, correct it."
            )
            draft.add(Notice(name=name, reason=reason))
