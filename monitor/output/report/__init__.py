"""A study's report. Importing it loads matplotlib, which takes a while."""

from monitor.output.report.html import write_figures, write_report

__all__ = ["write_figures", "write_report"]
