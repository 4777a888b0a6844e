"""A study's report. Importing it loads matplotlib, which takes a while."""

from monitor.output.report.html import report_html, save_report, write_figures

__all__ = ["report_html", "save_report", "write_figures"]
