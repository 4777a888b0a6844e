"""What particular programs put among their rows. Each has a module with two functions.

`wrote(body)` says whether the file's content proves that the program wrote it, and `review(body)`
gives the verdicts that follow. `data.format` names the program where the content cannot.
"""

from monitor.read.programs import datavyu, habit2, psychopy, pygaze, qualtrics
from monitor.read.verdicts import Body

PROGRAMS = {
    "qualtrics": qualtrics,
    "habit2": habit2,
    "pygaze": pygaze,
    "datavyu": datavyu,
    "psychopy": psychopy,
}


def review(body: Body) -> None:
    """Let the program that wrote the file, if it is one of these, judge its own rows."""
    chosen = body.needs.format
    for name, program in PROGRAMS.items():
        if chosen == name or (chosen == "auto" and program.wrote(body)):
            program.review(body)
    if chosen != "plain":  # previews outlive the headers that prove an export
        qualtrics.suspect_tryouts(body)
