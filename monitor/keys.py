"""What all sections of a study file share: strict keys, and values as people type them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from types import NoneType, UnionType
from typing import Annotated, Any, Self, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, create_model
from pydantic.fields import FieldInfo

from monitor.numerals import label_key
from monitor.text import fold

Location = tuple[str | int, ...]
Problem = tuple[Location, str]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Bare(str):
    """A value typed without quotes, in which a comma or a dash may not be meant as text."""

    __slots__ = ()


class Problems(ValueError):
    """Faults between keys, each located relative to the section that found it."""

    def __init__(self, found: list[Problem]) -> None:
        super().__init__(" ".join(text for _, text in found))
        self.found = found


def refuse(problems: Iterable[Problem]) -> None:
    """Raise all of `problems` at once, if there are any."""
    if found := list(problems):
        raise Problems(found)


def nearest(word: str, options: Iterable[str]) -> str | None:
    """The option of which `word` is probably a misspelling: the first of the likest."""
    matchers = {x: SequenceMatcher(None, fold(x), fold(word)) for x in options}
    likeness = {x: each.ratio() for x, each in matchers.items() if each.real_quick_ratio() >= 0.7}
    return max((x for x in likeness if likeness[x] >= 0.7), key=likeness.__getitem__, default=None)


def listed(words: Iterable[str], joint: str = "and") -> str:
    """Words as a sentence lists them: "a and b", or with APA's comma "a, b, and c"."""
    *most, last = words
    if len(most) > 1:
        return f"{', '.join(most)}, {joint} {last}"
    return f"{most[0]} {joint} {last}" if most else last


def quoted(words: Iterable[str], joint: str = "and") -> str:
    """A user's own words, listed in the quotes that mark them as such: “a” and “b”."""
    return listed((f"“{word}”" for word in words), joint)


def repeated(labels: Iterable[str]) -> str | None:
    """The first label that occurs twice."""
    seen: set[str | float] = set()
    for label in labels:
        if label_key(label) in seen:
            return label
        seen.add(label_key(label))
    return None


def _number(value: object) -> object:
    if not isinstance(value, str):
        return value
    parts = [part.strip() for part in value.replace("\u2212", "-").split("/")]
    if len(parts) > 2 or not all(map(_NUMBER.fullmatch, parts)):
        hint = "Use a decimal point and no commas" if "," in value else "Write 0.5 or 1/5, say"
        raise ValueError(f"{value[:40]!r} is not a number. {hint}.")
    above, below = float(parts[0]), float(parts[1]) if parts[1:] else 1.0
    if below == 0 or not math.isfinite(above / below):
        raise ValueError(f"{value[:40]!r} is not a finite number.")
    return above / below + 0.0  # no negative zero in the canonical form


def _none(value: object) -> object:
    return None if isinstance(value, str) and fold(value) in ("none", "null", "~") else value


def _many(value: object) -> object:
    """`a, b` would be one value that matches nothing, so it is refused."""
    items = value if isinstance(value, list | tuple | frozenset | set) else [value]
    if any(isinstance(item, Bare) and re.search(r"[^,;][,;]", item) for item in items):
        raise ValueError(
            "needs brackets and commas around several values: [a, b]. If it is one value, put it "
            "in quotes."
        )
    return items


def _day(value: object) -> object:
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if re.fullmatch(r"2\d{3}-\d\d-\d\d", value.strip()):
            return date.fromisoformat(value.strip())
    raise ValueError(f"{value[:40]!r} is not a date. Write year-month-day, as in 2027-06-30.")


def _word(value: object) -> object:
    return fold(value) if isinstance(value, str) else value


Word = BeforeValidator(_word)
OrNone = BeforeValidator(_none)
Many = BeforeValidator(_many)
Number = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_number)]
Day = Annotated[date, BeforeValidator(_day)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Label = Annotated[str, StringConstraints(strip_whitespace=True)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
Texts = Annotated[tuple[Text, ...], Many]
Labels = Annotated[tuple[Label, ...], Many]


class Section(BaseModel):
    """A frozen mapping in which unknown keys are errors."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
        defer_build=True,
    )

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy that does not inherit cached properties, which `update` may falsify."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy


def key(text: str, default: Any = ..., **options: Any) -> Any:
    """A key of the study file. `text` appears in the reference, in editors and in errors."""
    return Field(default, description=text, **options)


Keys = Mapping[str, tuple[Any, FieldInfo]]  # each key's annotation and its `key(...)`


def merged_section(name: str, text: str, common: Keys, owners: Mapping[str, Keys]) -> type[Section]:
    """One section with the keys of all `owners`, each optional and described with who takes it."""
    fields: dict[str, Any] = dict(common)
    for word in dict.fromkeys(word for keys in owners.values() for word in keys):
        if word in common:
            continue
        takers: dict[str, list[str]] = {}
        for owner, keys in owners.items():
            if word in keys:
                takers.setdefault(keys[word][1].description or "", []).append(owner)
        sentences = [_for_whom(said, who, len(owners)) for said, who in takers.items()]
        annotation, first = next(keys[word] for keys in owners.values() if word in keys)
        default = None if first.is_required() else first.default
        fields[word] = annotation, key(" ".join(sentences), default)
    return create_model(name, __base__=Section, __doc__=text, **fields)


def _for_whom(description: str, takers: list[str], owners: int) -> str:
    """A key's description, after those who take it unless most do."""
    if 2 * len(takers) > owners:
        return description
    return f"For {listed(takers)}: {description[:1].lower()}{description[1:]}"


@dataclass(frozen=True)
class Restore:
    """Marks a key whose value `restore` cannot rebuild from its annotation alone."""

    rebuild: Callable[[Any], Any]


def restore(annotation: Any, stored: Any, marks: Sequence[Any] = ()) -> Any:
    """A value from its canonical JSON, with no check: it passed those of its own day."""
    origin, args = get_origin(annotation), get_args(annotation)
    if stored is None:
        return None
    if own := next((mark for mark in marks if isinstance(mark, Restore)), None):
        return own.rebuild(stored)
    if origin is Annotated:
        return restore(args[0], stored, args[1:])
    if origin in (Union, UnionType):
        return restore(next(option for option in args if option is not NoneType), stored)
    if origin is dict:
        return {name: restore(args[1], value) for name, value in stored.items()}
    if origin is tuple:
        kinds = args[:1] * len(stored) if args[-1] is ... else args
        return tuple(map(restore, kinds, stored))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        values = {
            name: restore(field.annotation, stored[word], field.metadata)
            for name, field in annotation.model_fields.items()
            if (word := field.validation_alias or name) in stored
        }
        return annotation.model_construct(**values)
    return date.fromisoformat(stored) if annotation is date else stored
