"""What is still wrong with a draft, field by field."""

from monitor.errors import UsageError
from monitor.plan.load import FaultyStudyFile
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import Field
from monitor.web.setup.steps import all_fields
from monitor.web.setup.tree import Tree
from monitor.web.setup.writing import study_file

NEEDED = "This is needed."


def faults(answers: Answers) -> dict[str, str]:
    """What is wrong or missing, by the name of its field; where it has none, by its key."""
    fields, values = all_fields(answers), answers.draft.values
    found = {
        name: NEEDED
        for name, field in fields.items()
        if field.required and _lacks_answer(field, values)
    }
    if not answers.draft.path and answers.has("folder") and not answers.folder:
        found["folder"] = "There is no such folder on this computer."
    try:
        study_file(answers)
    except FaultyStudyFile as error:
        for key, text in error.faults:
            # A section is missing only because the answers in it are.
            if not any(name.startswith(f"{key}.") for name in found):
                found.setdefault(field_of(key, fields), sentence(text))
    except UsageError as error:
        found[""] = str(error)
    return found


def _lacks_answer(field: Field, values: Tree) -> bool:
    rows = field.filled(values)
    return rows is not None and not (rows and all(rows[0]))


def field_of(key: str, fields: dict[str, Field]) -> str:
    """The name of the field in which a key is set, else the key."""
    within = [name for name in fields if f"{key}.".startswith((f"{name}.", f"{name}["))]
    return max(within, key=len, default=key)


def sentence(fault: str) -> str:
    """A fault, which the checks word to follow its key, as a sentence of its own."""
    verbs = ("is", "needs", "has", "must", "cannot", "would", "takes", "should")
    return f"This {fault}" if fault.partition(" ")[0] in verbs else fault[:1].upper() + fault[1:]
