"""Writes the simulated sheets under data/. No real participant is in them."""

import csv
from pathlib import Path
from random import Random

rng = Random(1)


def write(name: str, header: str, rows: list[tuple[object, ...]]) -> None:
    path = Path(__file__).parent / "data" / name / "simulated.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header.split(), *rows])


def share(mean: float, sd: float = 0.12) -> float:
    return round(min(1, max(0, rng.gauss(mean, sd))), 2)


write(
    "mispronunciation",
    "child pronunciation target_proportion track_loss",
    [
        (f"c{child:02}", kind, share(mean), share(0.3, 0.25))
        for child in range(1, 25)
        for kind, mean in [("correct", 0.64), ("mispronounced", 0.55)] * 2
    ],
)
write(
    "cross-situational",
    "child target_ms distractor_ms track_loss",
    [
        (f"c{child:02}", round(3000 * share(0.45)), round(3000 * share(0.45)), share(0.3, 0.25))
        for child in range(1, 37)
        for _ in range(3)
    ],
)
write(
    "mutual-exclusivity",
    "child group novel_proportion",
    [
        (f"c{child:02}", group, share(mean))
        for child, (group, mean) in enumerate([("experimental", 0.68), ("control", 0.5)] * 11, 1)
        for _ in range(2)
    ],
)
write(
    "looking-times",
    "infant order outcome looking_time",
    [
        (f"i{infant:02}", order, outcome, round(10 ** rng.gauss(mean, 0.21), 1))
        for infant, order in enumerate(["expected-first", "unexpected-first"] * 12, 1)
        for outcome, mean in [("expected", 0.9), ("unexpected", 1.1)]
    ],
)
write(
    "vowels",
    "listener training pre post",
    [
        (f"s{listener:03}", training, round(100 * share(0.6, 0.07)), round(100 * share(0.66, 0.07)))
        for listener, training in enumerate(["bimodal", "unimodal"] * 60, 1)
    ],
)


def flanker_trial(person: int, speed: float, flankers: str, load: str) -> tuple[object, ...]:
    """One response. Participant 5 guesses, and one response in thirty is very late."""
    cost = {"congruent": 0, "incongruent": 0.05 if load == "low" else 0.13}[flankers]
    time = speed * rng.lognormvariate(cost, 0.15) + (1500 if rng.random() < 1 / 30 else 0)
    correct = rng.random() < (0.5 if person == 5 else 0.95)
    return f"p{person:02}", flankers, load, int(correct), round(time)


write(
    "flanker",
    "participant flankers load correct rt",
    [
        flanker_trial(person, speed, flankers, load)
        for person, speed in enumerate((rng.gauss(480, 50) for _ in range(26)), 1)
        for flankers in ["congruent", "incongruent"] * 6
        for load in ("low", "high")
    ],
)
write(
    "recognition",
    "participant item response",
    [
        (f"p{person:02}", item, "old" if rng.gauss(strength, 1) > 0.2 else "new")
        for person in range(1, 25)
        for item, strength in [("old", 0.4), ("new", 0)] * 12
    ],
)
write(
    "reading",
    "child age_group word_short word_long nonword_short nonword_long",
    [
        (f"c{child:02}", age, *(round(base + rng.gauss(cost, 45)) for cost in (0, 30, 90, 175)))
        for child, age in enumerate(["younger", "older"] * 15, 1)
        for base in [rng.gauss(900 if age == "younger" else 750, 80)]
    ],
)
