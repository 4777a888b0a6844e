"""The kind of test that hands each look to the lab's own R or Python file."""

import base64
import csv
import hashlib
import io
import json
import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from monitor.keys import Problem, Restore, Texts, Word, key, listed, repeated
from monitor.stats.drawings import Column
from monitor.stats.likelihoods import of_estimate
from monitor.stats.model import Model
from monitor.stats.models.kind import Kind
from monitor.stats.models.summary_kind import ALTERNATIVE, NO_ALTERNATIVE
from monitor.stats.observations import NO_BOUNDS, Evidence, LnBounds, Needs, People
from monitor.stats.priors import Direction, EffectPrior
from monitor.stats.priors.keys import PriorKey
from monitor.stats.reference import Reference
from monitor.stats.script_run import ScriptFailed, ScriptJob, ScriptRun, Undefined
from monitor.stats.summary import EvidenceError, Summary
from monitor.text import fold

_MAX_BYTES = 1_000_000
_OWN_COLUMNS = ("participant", "value")
_FORMS = ("ln_bf10", "bf10", "estimate", "undefined")


class ScriptFile(NamedTuple):
    """A script as it was when the study file was read."""

    path: str  # as the study file has it
    source: bytes

    @property
    def name(self) -> str:
        """The file's own name."""
        return PureWindowsPath(self.path).name

    @property
    def sha256(self) -> str:
        """The hash of its bytes."""
        return hashlib.sha256(self.source).hexdigest()


def _read(written: object, info: ValidationInfo) -> ScriptFile:
    """The script, from beside the study file, whose folder is the validation's context."""
    if isinstance(written, ScriptFile):
        return written
    if not isinstance(written, str) or not fold(written).endswith((".r", ".py")):
        raise ValueError("must name an R or Python file, such as model.R or model.py.")
    written = written.strip().replace("\\", "/").removeprefix("./")
    path = Path(info.context or ".", written)
    try:
        if not path.is_file():
            raise ValueError(f"there is no file {path}. Give its path from the study file.")
        with path.open("rb") as stream:
            source = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path} cannot be read ({error.strerror}).") from None
    if not source.strip() or len(source) > _MAX_BYTES:
        raise ValueError(f"{path} is empty or larger than 1 MB. Is it the right file?")
    return ScriptFile(written, source)


def _store(file: ScriptFile) -> dict[str, str]:
    encoded = base64.b64encode(file.source).decode("ascii")
    return {"path": file.path, "sha256": file.sha256, "base64": encoded}


def _restore(stored: dict[str, str]) -> ScriptFile:
    return ScriptFile(stored["path"], base64.b64decode(stored["base64"]))


ScriptKey = Annotated[ScriptFile, PlainValidator(_read), PlainSerializer(_store), Restore(_restore)]


class Script(Kind):
    """The lab's preregistered code gives the Bayes factor, or an estimate for the prior."""

    slow = True
    tolerance = 0.2  # a sampler's own noise

    script: ScriptKey = key("The R or Python file, from this one. Its bytes are part of the plan.")
    columns: Texts = key("Columns that it gets for each trial, besides participant and value.", ())
    alternative: Annotated[Direction, Word] | None = key(ALTERNATIVE, None)
    prior: PriorKey | None = key("A prior in raw units, if the script gives an estimate.", None)

    def problems(self) -> Iterator[Problem]:
        if twice := repeated([*_OWN_COLUMNS, *self.columns]):
            yield ("columns",), f"the script would get two columns named {twice!r}. Remove it."
        if self.prior is None:
            if self.alternative:
                yield ("alternative",), "does nothing without a `prior`. Add one, or remove it."
        elif not isinstance(self.prior, EffectPrior) or self.prior.standardised:
            example = "{family: normal, scale: 0.8, units: raw, likelihood: normal}"
            yield ("prior",), f"must be in the units of the script's estimate, as in {example}."
        elif not (self.alternative or self.prior.direction):
            yield NO_ALTERNATIVE
        else:
            try:
                _ = self._model
            except EvidenceError as error:
                yield ("prior",), str(error)

    @cached_property
    def _model(self) -> Model | None:
        return Model("one-sample", self.prior, self.alternative) if self.prior else None

    def key_of(self, need: str) -> str:
        return "columns" if need == "trial_columns" else "test"

    @cached_property
    def needs(self) -> Needs:
        return Needs(trial_columns=self.columns)

    @property
    def least_n(self) -> int:
        return 1

    def evidence(self, people: People, ln_bounds: LnBounds = NO_BOUNDS) -> Evidence:
        raise EvidenceError("The Bayes factor comes from the script, which runs only at a look.")

    def job(self, people: People) -> ScriptJob:
        table = io.StringIO()
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow([*_OWN_COLUMNS, *self.columns])
        for place, person in enumerate(people, 1):
            name = person.id or place
            writer.writerows(
                [name, repr(trial.value).removesuffix(".0"), *trial.columns]
                for trial in person.trials
            )
        return ScriptJob(self.script.name, self.script.source, table.getvalue().encode("utf-8"))

    def evidence_from(self, run: ScriptRun) -> Evidence:
        answer = _answer(run)
        if "undefined" in answer:
            raise Undefined(str(_unboxed(answer["undefined"]))[:300])
        if self._model and "estimate" not in answer:
            raise ScriptFailed(
                "The plan has a prior, so the script must answer with `estimate` and `se`."
            )
        if self._model:
            return Evidence(_apply_prior(self._model, answer))
        if "estimate" in answer:
            raise ScriptFailed("The script gave an estimate, and the plan has no `prior` for it.")
        if "bf10" in answer:
            return Evidence(math.log(_number(answer, "bf10", positive=True)))
        return Evidence(_number(answer, "ln_bf10"))

    def describe(self) -> str:
        given = listed(["its participant", "its value", *(f"“{name}”" for name in self.columns)])
        text = (
            f"At each look the script “{self.script.name}” (SHA-256 {self.script.sha256}) is given "
            f"every usable trial, with {given}. Its answer is "
        )
        if not self._model:
            return text + "the Bayes factor."
        side = "two-sided"
        if self._model.side:
            side = f"one-sided, predicting a value {'above' if self._model.side > 0 else 'below'} 0"
        return (
            f"{text}an estimate and its standard error. The test is {side}. "
            f"The prior under H1 is {self._model.prior.prose()}."
        )

    @property
    def direction(self) -> str:
        return self._model.direction if self._model else "two-sided"

    @property
    def reference(self) -> Reference | None:
        return self.prior.reference if self.prior else None

    def descriptives(self, people: People) -> list[Column]:
        raw = [person.raw[0] for person in people if person.raw]
        return [Column("Score", [person.value for person in people], raw)]


def _answer(run: ScriptRun) -> dict[str, Any]:
    """OUT.json, holding exactly one of the forms of an answer."""
    if run.failure or run.answer is None:
        raise ScriptFailed(run.failure or "The script ended without writing OUT.json.")
    try:
        answer = json.loads(run.answer)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise ScriptFailed(
            'The script did not write a JSON object such as {"ln_bf10": 1.2}. NA, Inf and '
            "decimal commas are not JSON."
        )
    if sum(form in answer for form in _FORMS) != 1:
        raise ScriptFailed(f"The script's answer needs exactly one of {listed(_FORMS, 'or')}.")
    return answer


def _unboxed(value: Any) -> Any:
    """R's jsonlite writes a single value as a list of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _number(answer: dict[str, Any], name: str, *, positive: bool = False) -> float:
    value = _unboxed(answer.get(name))
    if type(value) in (int, float) and abs(value) < 1e308 and (value > 0 or not positive):
        return float(value)
    above = " above 0" if positive else ""
    raise ScriptFailed(f"The script's answer needs `{name}`, as a finite number{above}.")


def _apply_prior(model: Model, answer: dict[str, Any]) -> float:
    """ln BF10 from an estimate and its standard error, as Dienes (2014) has it."""
    estimate = np.array([_number(answer, "estimate")])
    error = np.array([_number(answer, "se", positive=True)])
    df = None
    if model.prior.spread(Summary(2))[1] is not None:
        if "df" not in answer:
            raise ScriptFailed(
                "The prior has a t likelihood, so the script's answer needs `df`. For a z "
                "statistic, the prior needs `likelihood: normal`."
            )
        df = np.array([_number(answer, "df", positive=True)])
    with np.errstate(all="ignore"):
        found = float(model.ln_bf10s_from(of_estimate(estimate, error, df))[0])
    if not math.isfinite(found):
        raise ScriptFailed("The estimate and the prior are too far apart in scale to compute with.")
    return found
