"""Formulas are defined in monitor.score."""

from monitor.score.formula import parse_formula

__all__ = ["parse_formula"]
