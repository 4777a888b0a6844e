"""The designs that a new study can start from. Each asks its questions and gives the plan's keys.

The priors, limits and sizes are examples, for the user to replace.
"""

from collections.abc import Callable

from monitor.errors import UsageError
from monitor.numerals import label_key
from monitor.setup.interview import Interview, Keys, items
from monitor.setup.sample import is_time

_TWO_SIDED = {"alternative": "two-sided", "prior": {"family": "cauchy", "scale": "medium"}}
_TRIM = {"sd": 2.5, "within": "condition"}
_MOST_FACTORS = 3  # more are likelier to be bookkeeping than a design
_YES = ("yes", "y", "old", "present", "signal", "target", "same", "ja")


def _stopping(min_n: int, step: int, max_n: int) -> Keys:
    return {"boundaries": {"h0": "1/5", "h1": 5}, "min_n": min_n, "step": step, "max_n": max_n}


def _wide(names: list[str]) -> tuple[list[str] | Keys, list[str]]:
    """The `value` of a wide sheet, and its conditions."""
    if not any("*" in name for name in names):
        return names, names
    conditions = {name.replace("*", "").strip(" _.-"): name for name in names}
    return {"conditions": conditions}, list(conditions)


def _paired(interview: Interview, names: list[str], first: str | None = None) -> Keys:
    """Two conditions within participants, from a long or a wide sheet."""
    if len(names) > 1:
        value, labels = _wide(names)
        data: Keys = {"value": value}
    else:
        condition, labels = interview.condition()
        data = {"value": names[0], "condition": condition}
    contrast = interview.contrast(labels, complete=True, first=first)
    if len(labels) > 2 and all("_" in label for label in labels):
        interview.notes.append(_more_cells(labels, wide=len(names) > 1))
    if len(names) > 2:  # the columns outside the contrast are not read
        chosen = list(map(label_key, contrast))
        data["value"] = _wide(
            [n for n, x in zip(names, labels, strict=True) if label_key(x) in chosen]
        )[0]
    analysis = {"test": "paired", "contrast": contrast, **_TWO_SIDED}
    return {
        "data": data | {"summary": "mean"},
        "analysis": analysis,
        "stopping": _stopping(20, 1, 60),
    }


def _more_cells(cells: list[str], *, wide: bool) -> str:
    """How to test what a contrast of two cells cannot."""
    score = "({} - {}) - ({} - {})" if len(cells) == 4 else "{} - ({} + {}) / 2"
    return (
        f"The contrast compares two of {len(cells)} cells. For more, use --template anova, or "
        f"{'list them all under `value` and ' if wide else ''}replace `contrast` by a formula such "
        f'as `score: "{score.format(*map(in_formula, cells))}"`, with `test: one-sample` and '
        "`against: 0`."
    )


def t_test(interview: Interview) -> Keys:
    """Two conditions within participants."""
    return _paired(interview, interview.values(wide=True))


def looking_time(interview: Interview) -> Keys:
    """Log looking times, by the one-sided model of Csibra et al. (2016)."""
    names = interview.values(wide=True)
    plan = _paired(interview, names, first="expected to draw longer looks")
    if len(names) == 1:
        plan["data"]["drop"] = {names[0]: {"max": 0}}  # no look has no logarithm
    plan["data"]["transform"] = "log10"
    del plan["analysis"]["alternative"]
    plan["analysis"]["prior"] = {"family": "csibra-fixed", "mean": 0.2, "sd": 0.3}
    plan["stopping"] = _stopping(8, 8, 40) | {"boundaries": {"h0": -1, "h1": 1, "scale": "lbf"}}
    return plan


def reaction_times(interview: Interview) -> Keys:
    """Trimmed times of correct responses in two conditions, of participants who are accurate."""
    wide = interview.is_wide or interview.names_several("value")
    names = interview.values(wide=wide, times=True, usual="rt")
    correct = interview.correct() if len(names) == 1 else None
    plan = _paired(interview, names)
    if len(names) == 1:
        plan["data"] |= _cleaning(interview, names[0], correct)
        return plan
    if any("*" in name for name in names):  # a column for each trial
        plan["data"]["trim"] = _TRIM
    interview.notes.append(
        "Errors and anticipations are left out only where each trial has a row, so this sheet "
        "must be free of them. For a rule on accuracy, see `require` in the file."
    )
    return plan


def _cleaning(interview: Interview, time: str, correct: str | None) -> Keys:
    """The keys that leave out errors, anticipations, outlying times and inaccurate participants."""
    sample = interview.sample
    in_seconds = sample and sample.numeric(time) and sample.median(time) < 30
    data: Keys = {"keep": {time: {"above": 0.15 if in_seconds else 150}}}
    if correct:
        data["keep"][correct] = 1
        data["require"] = {"accuracy above 80%": f"{_accuracy(interview, correct)} > 0.8"}
    return data | {"trim": _TRIM}


def _accuracy(interview: Interview, correct: str) -> str:
    """The share that is correct, outside practice: `require` sees the rows that are dropped too."""
    if not (interview.sample and (practice := interview.practice())):
        return f"mean({in_formula(correct)})"
    column, label = practice
    tested = f"{in_formula(column)} != {label!r}"
    if interview.sample.has_gaps(column):  # a missing cell is neither equal nor unequal to a label
        tested += f" or {in_formula(column)} == ''"
    return f"mean({in_formula(correct)}, where={tested})"


def signal_detection(interview: Interview) -> Keys:
    """Sensitivity, d′: yes responses to signal trials against those to noise trials."""
    wide = interview.is_wide or interview.names_several("value")
    names = _yeses_by_trial(interview) if wide else [interview.choice("said_yes")]
    plan, response = _paired(interview, names, first="the trials with the signal"), names[0]
    if interview.sample and not wide and not interview.sample.is_binary(response):
        labels = interview.labels(response)
        meanings = (label_key(plan["analysis"]["contrast"][0]), *_YES)
        proposal = next((x for yes in meanings for x in labels if label_key(x) == yes), None)
        hint = f"{response} holds {', '.join(map(repr, labels[:8]))}."
        answer = interview.settle("answer", proposal, str, hint)
        plan["data"]["value"] = {"formula": f"{in_formula(response)} == {answer!r}"}
    plan["data"]["summary_transform"] = "probit"
    return plan


def _yeses_by_trial(interview: Interview) -> list[str]:
    """The columns of a wide sheet with a 0 or a 1 for each trial."""
    names, sample = interview.values(wide=True), interview.sample
    if sample and not all(sample.is_binary(x) for name in names for x in sample.matching(name)):
        raise UsageError(
            "d′ needs each trial's response: a row for each trial or, in a wide sheet, a column of "
            "0 and 1 for each, as in --value 'old_*,new_*'. To compare rates or scores that are "
            "worked out already, use --template t-test."
        )
    return names


def two_groups(interview: Interview) -> Keys:
    """Two groups, named in a column or with a column each."""
    names = interview.values(wide=interview.names_several("value"))
    data: Keys = {"value": names}
    if len(names) == 1:
        value, (condition, names) = names[0], interview.condition(between=True)
        data = {"value": value, "condition": condition}
    elif (sample := interview.sample) and sample.filled_together(
        [sample.matching(name)[0] for name in names]
    ):
        raise UsageError(
            "Participants have values in several of these columns, so they are not groups. Use "
            "--template t-test, or name one column and give the groups' with --condition."
        )
    analysis = {"test": "two-sample", "contrast": interview.contrast(names, complete=False)}
    return {
        "data": data | {"summary": "mean"},
        "analysis": analysis | _TWO_SIDED,
        "stopping": _stopping(20, 5, 80) | {"unit": "per-group"},
    }


def choices(interview: Interview) -> Keys:
    """One choice between two for each participant, against chance."""
    if interview.names_several("value"):
        raise UsageError(
            "This template takes one column, with each participant's one choice. To compare "
            "columns, use --template t-test."
        )
    column, analysis = interview.choice("choice"), Keys(test="binomial")
    binary = interview.sample and interview.sample.is_binary(column)
    if not binary or interview.options.get("contrast"):
        analysis["contrast"] = interview.contrast(interview.labels(column), complete=False)
    prior = {"family": "beta", "a": 1, "b": 1}
    analysis |= {"against": 0.5, "alternative": "two-sided", "prior": prior}
    return {"data": {"value": column}, "analysis": analysis, "stopping": _stopping(16, 1, 64)}


def anova(interview: Interview) -> Keys:
    """The highest interaction of factors within and between participants."""
    sample = interview.sample
    names = interview.values(wide=not sample or len(sample.measures(interview.taken)) > 1)
    found = sample.factors(interview.taken) if sample else ["A", "B"]
    varying = [x for x in found if not sample or sample.varies_within(x, interview.taken[0])]
    timed, correct = False, None
    if len(names) > 1:
        value, cells = _without_shared_words(*_wide(names))
        levels = _levels_in_names(interview, cells)
        data: Keys = {"value": value}
    else:
        proposal = (",".join(varying) or "none") if len(varying) <= _MOST_FACTORS else None
        hint = f"These vary within participants: {', '.join(varying)}."
        within = interview.settle("condition", proposal, interview.columns, hint)
        interview.taken += within
        levels, data = {name: interview.levels(name) for name in within}, {"value": names[0]}
        seems_timed = sample and is_time(names[0]) and sample.accuracy(interview.taken)
        timed = bool(seems_timed or interview.options.get("correct"))
        correct = interview.correct() if timed else None
    within = list(levels)
    others = [name for name in found if name not in (*varying, *within)] if sample else []
    between = interview.settle("group", ",".join(others) or "none", interview.columns)
    levels |= {name: interview.levels(name) for name in between}
    if not levels:
        raise UsageError("An ANOVA needs factors. Give --condition, --group or both.")
    if timed:
        data |= _cleaning(interview, names[0], correct)
    data |= {
        key: factors for key, factors in (("condition", within), ("group", between)) if factors
    }
    analysis: Keys = {
        "test": "anova",
        "levels": levels,
        "effect": ":".join(map(in_formula, levels)),
    }
    if within:
        analysis["slopes"] = True
    analysis["prior"] = {"family": "jzs", "fixed": 0.5, "random": 1}
    stopping = _stopping(20, 5, 80) | ({"unit": "per-group"} if between else {})
    return {"data": data, "analysis": analysis, "stopping": stopping}


def _without_shared_words(
    value: list[str] | Keys, cells: list[str]
) -> tuple[list[str] | Keys, list[str]]:
    """A word that all the columns have in one place, as in `rt_old` and `rt_new`, is no factor."""
    parts = [cell.split("_") for cell in cells]
    varying = [words for words in zip(*parts, strict=False) if len(set(words)) > 1]
    if len(set(map(len, parts))) > 1 or len(varying) in (0, len(parts[0])):
        return value, cells
    short = list(map("_".join, zip(*varying, strict=True)))
    columns = value if isinstance(value, list) else value["conditions"].values()
    return {"conditions": dict(zip(short, columns, strict=True))}, short


def _levels_in_names(interview: Interview, cells: list[str]) -> dict[str, list[str]]:
    """The factors of a wide sheet, whose columns are named like `old_fast`."""
    parts = [cell.split("_") for cell in cells]
    count = len(parts[0]) if len(set(map(len, parts))) == 1 else 1
    factors = interview.settle("condition", ",".join("ABCDEFGH"[:count]), items)
    if len(factors) == 1:
        return {factors[0]: cells}
    if len(factors) != count:
        raise UsageError(
            f"{len(factors)} factors need columns that are named by their {len(factors)} levels, "
            "with _ between them, as in old_fast."
        )
    levels = zip(*parts, strict=True)
    return {name: list(dict.fromkeys(each)) for name, each in zip(factors, levels, strict=True)}


def in_formula(column: str) -> str:
    """A column's name as a formula or a model has it."""
    return column if column.isidentifier() else f"`{column}`"


TEMPLATES: dict[str, Callable[[Interview], Keys]] = {
    "t-test": t_test,
    "looking-time": looking_time,
    "reaction-times": reaction_times,
    "signal-detection": signal_detection,
    "two-groups": two_groups,
    "choices": choices,
    "anova": anova,
}
