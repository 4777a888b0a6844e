"""The fields that say where the data are, and how rows become scores."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from monitor.errors import UsageError
from monitor.setup.sample import Sample
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import NUMBER, TICK, Field, Input, one_of, radio, suggesting
from monitor.web.setup.kinds import form_of, has_key, offered_tests
from monitor.web.setup.shapes import (
    EACH_ROW,
    FILE_NAME,
    Cutoff,
    Flag,
    Grouped,
    Identifier,
    Many,
    Named,
    Rules,
    Span,
)
from monitor.web.setup.writing import for_preview

_ODD_NAMES = "Put a backtick (`) on each side of a name that has spaces or brackets."
_FORMULA = Input(label="Formula", size="long")
_CUTOFF = Input(label="Such as 2.5"), Input("select", "SDs or MADs", Cutoff.SPREADS)


def folder_fields(answers: Answers) -> Iterator[Field]:
    """The study's name, its folder, and the files in it that are data."""
    yield Field("title", "Name of the study", required=not answers.draft.path)
    yield Field(
        "folder",
        "Data folder",
        "Where your testing software saves its files. Type or paste its path, or use the list of "
        "folders. seqmon only ever reads there.",
        required=True,
    )
    if not answers.folder:
        return
    if answers.files:
        yield Field(
            "form.sample",
            "A sample file",
            "One from a finished session or a pilot. It shows which columns there are.",
            one_of(answers.files),
            proposal=answers.likely_sample,
        )
    yield Field(
        "data.files",
        "Files to read",
        "* stands for anything, and **/ for any subfolder.",
        shape=Many(),
        required=True,
        proposal=answers.likely_files,
    )
    yield Field("data.ignore", "Files to leave alone", "Such as *_practice.csv", shape=Many())
    yield Field("data.sheet", "Worksheet", "In an Excel file with several.", rare=True)
    advice = "For files that have no header row."
    yield Field("data.columns", "Names of the columns", advice, shape=Many(), rare=True)
    marks = Input("select", options={".": "Point", ",": "Comma"})
    yield Field("data.decimal", "Decimal mark", "If the files leave doubt.", marks, rare=True)
    yield Field("data.encoding", "Encoding", "If accents look wrong, such as cp1250.", rare=True)


def log_fields(answers: Answers) -> Iterator[Field]:
    """The lab's own list of participants, and who signs each one off."""
    yield Field(
        "data.roster.file",
        "Participant log",
        "An Excel or CSV sheet in the data folder, with a row for each participant. With one, "
        "nobody counts until they are listed in it.",
        one_of(answers.files),
    )
    if answers.text("data.roster.file"):
        yield from _log_columns(answers)
    yield Field(
        "data.review",
        "Sign each participant off on the study's page",
        "Nobody counts until someone has clicked Sign off, for example after checking the video.",
        TICK,
        Flag(),
    )


def _log_columns(answers: Answers) -> Iterator[Field]:
    log, columns = answers.log, one_of(answers.log_columns)
    ids = log and log.participant()
    yield Field("data.roster.id", "Its column of ids", "", columns, required=True, proposal=ids)
    yield Field(
        "data.roster.exclude",
        "Its column of reasons to exclude",
        "Anything typed there, such as “fussy”, excludes the participant.",
        columns,
    )
    if reasons := answers.text("data.roster.exclude"):
        words = suggesting(answers.labels(reasons, in_log=True))
        label = "Words there that do not exclude"
        yield Field("data.roster.include", label, "Such as “ok”.", words, Many())
    yield Field(
        "data.roster.ready.column",
        "Its column for signing off",
        "A participant counts only once this is filled in, say with the second coder's initials.",
        columns,
    )
    if ready := answers.text("data.roster.ready.column"):
        words = suggesting(answers.labels(ready, in_log=True))
        advice = "Needed only if the column also says things like “pending”."
        yield Field("data.roster.ready.values", "Words that sign off", advice, words, Many())
    yield Field("data.roster.group", "Its column of groups", "", columns, Many())
    yield Field("data.roster.cell", "Its column of counterbalancing cells", "", columns)
    yield Field("data.roster.order", "Its column of test dates", "", columns, rare=True)
    yield Field("data.roster.sheet", "Its worksheet", rare=True)


def column_fields(answers: Answers) -> Iterator[Field]:
    """The design, and the columns that it needs."""
    yield Field("analysis.test", "What do you compare?", "", radio(offered_tests()), required=True)
    if not answers.test:
        return
    yield from _participant_fields(answers)
    yield Field(
        "data.derive",
        "Calculated columns",
        "They join the lists below. To use a second coder's value where there is one, and else "
        "the first's: `coalesce(coder2, coder1)`. To mark trials after an error: "
        "`lag(correct) == 0`, or if there are fixation rows "
        f"`lag(correct, where=task == 'response') == 0`. {_ODD_NAMES}",
        (Input(label="Name"), _FORMULA),
        Named(),
    )
    yield from _value_fields(answers)
    yield from _design_fields(answers)
    columns = one_of(answers.columns)
    yield Field("data.cell", "Column of counterbalancing cells", "", columns, rare=True)
    yield Field("data.order", "Column with the date of testing", "", columns, rare=True)
    if answers.text("data.order") or answers.text("data.roster.order"):
        orders = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
        yield Field("data.date_order", "Dates", "", Input("select", options=orders), rare=True)
    yield Field("data.parts", "Files for each participant", "If not 1.", NUMBER, rare=True)


def _participant_fields(answers: Answers) -> Iterator[Field]:
    sample, label = answers.sample, "Participant id"
    others = {FILE_NAME: "(the file's name)", EACH_ROW: "(each row is a participant)"}
    box = Input("select" if sample else "text", options={**one_of(answers.names).options, **others})
    proposal = sample and (sample.participant() or {"filename": "{id}" + answers.suffix})
    field = Field("data.participant", label, "", box, Identifier(), True, proposal)
    yield field
    if field.filled(answers.draft.values) == [[FILE_NAME]]:
        yield Field(
            "data.participant.filename",
            "Where the id is in the file's name",
            "Write {id} there, and * for anything that varies: `subject-{id}_*.csv`.",
            required=True,
            proposal="{id}" + answers.suffix,
        )


def _value_fields(answers: Answers) -> Iterator[Field]:
    form, sample, ids = form_of(answers.test), answers.sample, [answers.text("data.participant")]
    proposal: str | list[str] | None = None
    numbered: dict[str, str] = {}
    if sample and form.choice:
        proposal = sample.choice(ids)
    elif sample:
        found = sample.wide_values(ids) if sample.is_wide(ids[0]) else []
        numbered = {name.strip("*_. "): name for name in found if "*" in name}
        if not numbered:
            proposal = found if form.conditions == "two" and len(found) == 2 else sample.value(ids)
    if not answers.has("data.value.conditions"):
        box, required = one_of(answers.columns), not answers.has("data.gaze")
        yield Field("data.value", form.measure, form.measure_help, box, Many(), required, proposal)
    if not answers.texts("data.value") and not form.choice:
        yield Field(
            "data.value.conditions",
            "Or a column for each trial",
            "For a sheet with one row a participant: each condition with its columns, such as "
            "`new` with `new_*`.",
            (Input(label="Condition"), suggesting(answers.names, "Column, or a pattern")),
            Grouped(),
            proposal=numbered or None,
        )


def _design_fields(answers: Answers) -> Iterator[Field]:
    form, sample, columns = form_of(answers.test), answers.sample, one_of(answers.columns)
    taken = [answers.text("data.participant"), *answers.texts("data.value")]
    if answers.wide and has_key(answers.test, "levels"):
        advice = "Their names only. A column such as `inc_high` joins one level of each with _."
        yield Field("data.condition", "Factors within participants", advice, shape=Many())
    elif not (answers.wide or form.choice):
        likely = form.conditions != "optional"
        yield Field(
            "data.condition",
            "Conditions within participants",
            "The column that says what kind of trial it is. Several columns are crossed.",
            columns,
            Many(),
            required=form.conditions == "two" and not answers.has("data.gaze"),
            proposal=sample.condition(taken, between=False) if sample and likely else None,
        )
    if form.groups != "none":
        advice = "The column that says which group a participant is in, unless the log does."
        yield Field("data.group", "Groups", advice, columns, Many())
    if form.covariates:
        either = one_of([*answers.columns, *answers.log_columns])
        advice = "One number for each participant, such as age."
        yield Field("data.covariates", "Covariates", advice, either, Many())


def cleaning_fields(answers: Answers) -> Iterator[Field]:
    """Which trials and participants count, in the order in which that is decided."""
    yield Field(
        "data.trials",
        "Trials in a finished session",
        "With this many, a participant counts at once. Without it, they count when their file "
        f"has been still for ten minutes. {_trials_in_sample(answers)}",
        NUMBER,
    )
    advice = "In place of a number of trials: `count(where=task == 'response') >= 160`."
    yield Field("data.finished", "A session is finished when", advice, rare=True)
    yield Field(
        "data.exclude", "Ids that never count", "Such as `pilot*` and `test*`.", shape=Many()
    )
    yield Field(
        "data.require",
        "What a participant must meet",
        "Whoever fails one is excluded. For example `mean(correct) > 0.8`, or with dates from "
        f"the log `days(born, tested) >= 180`. {_ODD_NAMES}",
        (Input(label="In words"), _FORMULA),
        Named(),
    )
    comparison = Input("select", "Comparison", Rules.COMPARISONS)
    rule = one_of(answers.columns, "Column"), comparison, Input(label="Value")
    advice = "Different columns must all hold. To allow several values, repeat the column."
    yield Field("data.keep", "Keep only trials where", advice, rule, Rules())
    yield Field("data.drop", "Drop trials where", "Any one column is enough.", rule, Rules())
    if not form_of(answers.test).choice:
        yield from _number_fields(answers)
    transformed = answers.has("data.transform") or answers.has("data.summary_transform")
    if transformed and (against := answers.text("analysis.against")) not in ("", "0"):
        scales = radio({"raw": "Before the transform", "transformed": "After the transform"})
        label = f"The value for no effect, {against}, is"
        yield Field("analysis.against_scale", label, "", scales, required=True)
    advice = "Your own marks, such as NC. Empty cells and NA are known."
    yield Field("data.missing", "Marks for a missing value", advice, shape=Many(), rare=True)
    advice = "Such as the key `.` or the answer None."
    yield Field("data.not_missing", "Marks that are real answers", advice, shape=Many(), rare=True)


def _trials_in_sample(answers: Answers) -> str:
    with suppress(UsageError):
        if answers.sample and (trials := _trials(answers.sample, for_preview(answers).plan)):
            return f"The sample has {trials}."
    return ""


_trials = lru_cache(maxsize=4)(Sample.trials)


def _number_fields(answers: Answers) -> Iterator[Field]:
    yield Field(
        "data.range",
        "Plausible values",
        "A value outside these is taken for a slip, and someone is asked to check it.",
        (Input(label="Lowest"), Input(label="Highest")),
        Span(),
    )
    logs = {"": "None", "log10": "Logarithm, base 10", "ln": "Natural logarithm"}
    advice = "Looking times and reaction times are often logged."
    yield Field("data.transform", "Transform of each trial", advice, Input("select", options=logs))
    within = {"condition": "in each condition", "participant": "over all their trials"}
    sides = {"": "on both sides", "above": "above only", "below": "below only"}
    row = *_CUTOFF, Input("select", "Judged where", within), Input("select", "Side", sides)
    advice = "Each participant's trials are judged against their own."
    yield Field("data.trim", "Trim trials beyond", advice, row, Cutoff(("within", "side")))
    advice = "Whoever has fewer is excluded. If empty, 1."
    yield Field("data.min_trials", "Usable trials needed in each condition", advice, NUMBER)
    summaries = Input("select", options={"": "Mean", "median": "Median", "sum": "Sum"})
    yield Field("data.summary", "Summary of a participant's trials", "", summaries)
    yield Field(
        "analysis.outliers",
        "Leave out participants beyond",
        "Judged afresh at each look, on their score or on a formula such as `mean(rt)`.",
        (*_CUTOFF, Input(label="Formula, if any")),
        Cutoff(("of",)),
    )
    after = logs | {"arcsine": "Arcsine, for proportions", "probit": "Probit, for d′"}
    box = Input("select", options=after)
    yield Field("data.summary_transform", "Transform of each summary", "", box, rare=True)
    advice = "A pair counts only with a usable trial in each condition."
    box = one_of(answers.columns, "Column")
    yield Field("data.pair", "Column of trial pairs", advice, box, rare=True)
