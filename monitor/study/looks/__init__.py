"""Who is in each look, when it is taken, what it finds, and what follows from it."""

from monitor.study.looks.cohort import Cohort, LookJob, counted, reached
from monitor.study.looks.evidence import (
    Findings,
    evidence_of,
    observations,
    outliers_among,
    sample_of,
)
from monitor.study.looks.taking import due_job, finish_job, take_looks
from monitor.study.looks.waiting import Wait, wait_of

__all__ = [
    "Cohort", "Findings", "LookJob", "Wait", "counted", "due_job", "evidence_of", "finish_job",
    "observations", "outliers_among", "reached", "sample_of", "take_looks", "wait_of",
]  # fmt: skip
