"""The factors of a design, and the terms of a model as people write them: `a * b + participant`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, product

from monitor.keys import listed, nearest
from monitor.stats.observations import Factor
from monitor.text import fold

PARTICIPANT = "participant"
_LONGEST = 2000
_DEEPEST = 20
_MOST_TERMS = 300
_EXAMPLE = 'Write terms with + * : and parentheses, as in "a * b + participant".'

Term = tuple[str, ...]  # the names that it crosses, in the design's order
Terms = tuple[Term, ...]


def subsets(names: Iterable[str]) -> list[Term]:
    """Every selection of these names, from none to all."""
    given = tuple(names)
    return [part for size in range(len(given) + 1) for part in combinations(given, size)]


@dataclass(frozen=True)
class Design:
    """What varies within participants and between them."""

    within: tuple[Factor, ...]
    between: tuple[Factor, ...]
    covariates: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """All that a term may name."""
        factors = (factor.name for factor in self.within + self.between)
        return (*factors, *self.covariates, PARTICIPANT)

    @property
    def fixed(self) -> dict[str, tuple[str, ...]]:
        """The levels of each fixed factor."""
        return {
            factor.name: factor.levels for factor in self.within + self.between if factor.levels
        }

    @property
    def cells(self) -> list[tuple[str, ...]]:
        """Each combination of the within factors' levels; the last factor varies fastest."""
        return list(product(*(factor.levels for factor in self.within)))

    def within_part(self, term: Term) -> Term:
        """The term's within factors."""
        return tuple(factor.name for factor in self.within if factor.name in term)

    def between_part(self, term: Term) -> Term:
        """The term's between factors."""
        return tuple(factor.name for factor in self.between if factor.name in term)

    def role(self, term: Term) -> str:
        """Which of the prior's scales it takes: "fixed", "random" or "covariate"."""
        if term[0] in self.covariates:
            return "covariate"
        return "fixed" if self.fixed.keys() >= set(term) else "random"

    def ordered(self, terms: Iterable[Iterable[str]]) -> Terms:
        """Terms in one order however they were written, so that the result is the same too."""
        names = self.names
        places = {tuple(sorted(map(names.index, set(term)))) for term in terms}
        in_order = sorted(filter(None, places), key=lambda term: (len(term), term))
        return tuple(tuple(names[place] for place in term) for term in in_order)

    def parse(self, formula: str) -> Terms:
        """The terms of a formula. Raises ValueError with what is wrong."""
        terms = self.ordered(_Parser(formula, self.names).whole())
        for term in terms:
            shown = ":".join(term)
            if len(term) > 1 and set(term) & set(self.covariates):
                raise ValueError(f"{shown} is not supported: a covariate can only be added, by +.")
            if PARTICIPANT in term and self.between_part(term):
                raise ValueError(
                    f"{shown} cannot be estimated, as each participant is in one group only."
                )
        return terms

    def without(self, effect: Term, slopes: bool) -> Terms:
        """H0 for an effect: the covariates, the random terms, and fixed terms that lack it."""
        terms = [*subsets(self.fixed), *((name,) for name in self.covariates)]
        terms += [(factor.name,) for factor in self.between if not factor.levels]
        lower = subsets(factor.name for factor in self.within)[:-1]  # the highest is the error
        terms = [term for term in terms if not set(effect) <= set(term)]
        terms += [(*part, PARTICIPANT) for part in lower if slopes or not part]
        return self.ordered(terms)


class _Parser:
    """R's grammar for + * : and parentheses. `1` is the intercept, which every model has."""

    def __init__(self, formula: str, names: tuple[str, ...]) -> None:
        if len(formula) > _LONGEST or formula.count("(") > _DEEPEST:
            raise ValueError(f"is too long or too deeply nested. {_EXAMPLE}")
        pieces = (piece.strip() for piece in re.split(r"(`[^`]*`|[+*:()])", formula))
        self._tokens = ["", *reversed([piece for piece in pieces if piece])]
        self._names = {fold(name): name for name in names}

    def whole(self) -> set[frozenset[str]]:
        terms = self._joined("+*:")
        if self._tokens != [""]:
            raise ValueError(f"cannot be read at {self._tokens[-1][:40]!r}. {_EXAMPLE}")
        return terms

    def _joined(self, operators: str) -> set[frozenset[str]]:
        """Operands joined by the first of `operators`, which binds less tightly than the rest."""
        if not operators:
            return self._operand()
        terms = self._joined(operators[1:])
        while self._tokens[-1] == operators[0]:
            self._tokens.pop()
            other = self._joined(operators[1:])
            crossed = set() if operators[0] == "+" else {a | b for a in terms for b in other}
            terms = crossed if operators[0] == ":" else terms | other | crossed
            if len(terms) > _MOST_TERMS:
                raise ValueError(f"has more than {_MOST_TERMS} terms.")
        return terms

    def _operand(self) -> set[frozenset[str]]:
        token = self._tokens.pop()
        if token == "(":
            terms = self._joined("+*:")
            if self._tokens.pop() != ")":
                raise ValueError(f"has a parenthesis that is not closed. {_EXAMPLE}")
            return terms
        if token == "1":
            return {frozenset()}
        if (name := fold(token.strip("`"))) in self._names:
            return {frozenset([self._names[name]])}
        if not token or re.search(r"[+*:)~|]", token):
            raise ValueError(f"cannot be read{f' at {token[:40]!r}' if token else ''}. {_EXAMPLE}")
        meant = nearest(name, self._names)
        fix = f"Did you mean {self._names[meant]}?" if meant else ""
        fix = fix or f"There are {listed(self._names.values())}."
        raise ValueError(f"{token[:40]!r} is not a factor or a covariate. {fix}")
