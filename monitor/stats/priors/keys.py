"""The `prior` section of a study file, made from the fields of the families."""

from collections.abc import Mapping
from dataclasses import MISSING, Field, fields
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from monitor.keys import Number, Positive, Restore, Word, key, listed, merged_section
from monitor.stats.priors import FAMILIES, Prior, make_prior
from monitor.text import fold


def _named(names: Mapping[str, Any], numeric: bool, value: object) -> object:
    if not isinstance(value, str):
        return value
    if numeric and value.isalpha() and fold(value) not in names:
        raise ValueError(f"must be a number, or {listed(names, 'or')}.")
    return names.get(fold(value), value)


def _key(field: Field[Any]) -> tuple[Any, Any]:
    """A family's field as a key: how it is typed, and its description."""
    numeric = field.type is float
    typed: Any = Annotated[field.type, Word]
    if numeric:
        typed = Positive if field.metadata.get("positive") else Number
    if names := field.metadata.get("names"):
        typed = Annotated[typed, BeforeValidator(partial(_named, names, numeric))]
    default = None if numeric or field.default is MISSING else field.default
    return typed, key(field.metadata.get("text", ""), default)


PriorKeys = merged_section(
    "Prior",
    "What H1 expects of the effect.",
    {"family": (Annotated[Literal[*FAMILIES], Word], key("The kind of prior."))},
    {
        family: {each.name: _key(each) for each in prior.parameters()}
        for family, prior in FAMILIES.items()
    },
)


def _read(value: object) -> Prior:
    if isinstance(value, Prior):
        return value
    return make_prior(**PriorKeys.model_validate(value).model_dump(exclude_defaults=True))


def prior_keys(prior: Prior) -> dict[str, Any]:
    """A prior as a study file has it, without defaults."""
    given = {f.name: getattr(prior, f.name) for f in fields(prior)}
    own = {f.name: given[f.name] for f in fields(prior) if given[f.name] != f.default}
    return {"family": prior.family, **own}


def _restore(stored: dict[str, Any]) -> Prior:
    prior = object.__new__(FAMILIES[stored["family"]])  # without today's checks
    vars(prior).update({f.name: stored.get(f.name, f.default) for f in fields(prior)})
    return prior


PriorKey = Annotated[Prior, PlainValidator(_read), PlainSerializer(prior_keys), Restore(_restore)]
