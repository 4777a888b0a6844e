"""Why a text is not YAML, in words. No message quotes the text, which may hold a password."""

import re

import yaml

from monitor.score.rules import LIMITS

QUOTE = 'Put quotes around a value that begins with * & ! % @ or holds { } or ": ", as in "*.csv".'
CURLY = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
BACKSLASH = "has a backslash in double quotes. Use single quotes, or / in a path."

# What the faulty line looks like, and what that means. The first that fits is said.
_LIKELY_FAULTS = (
    (rf'"[^"]*[{CURLY}][^"]*$', 'has a curly quote. Use straight ones: "...".'),
    (r": +(>|!=)", f"has a comparison. {LIMITS} A boundary is a plain number."),
    (r"\{[^{},\"']*: [^{},\"']*: ", "needs a comma between the entries in braces: {a: 1, b: 2}."),
    (r": +[^\s\"'{\[][^,#\"']*(: |\{)", 'has a value that holds ": " or { }. Put it in quotes.'),
    (r": +\{\w+\}[^\s,}]", "has a value that holds { }. Put it in quotes."),
    (r"[:,] +[*&!%@,]|\[[*&!%@]", 'has a value that needs quotes, as in "*.csv".'),
)


class NotYaml(Exception):
    """The text cannot be parsed."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def explain(error: yaml.MarkedYAMLError, text: str) -> NotYaml:
    """The line at fault and its fix."""
    problem, context, lines = error.problem or "", error.context or "", text.splitlines()
    unclosed = any(word in context for word in ("flow", "quoted", "simple key"))
    mark = (unclosed and error.context_mark) or error.problem_mark
    if "escape" in problem:
        mark = error.problem_mark
    number = min(mark.line + 1, len(lines)) if mark else 1
    line = lines[number - 1][:500].partition(" #")[0]
    if text.startswith("{\\rtf"):
        number, message = 1, "is rich text. Save it as plain text (TextEdit: Make Plain Text)."
    elif "'`'" in problem:
        message = "has a backtick. Remove Markdown fences, and put quotes around a formula."
    elif "'\\t'" in problem:
        message = "has a tab, which may be at its end. Use spaces."
    elif "escape" in problem:
        message = BACKSLASH
    elif "document" in context:
        message = "begins a second document. Keep one study in each file."
    elif "simple key" in context:
        message = "expected `key: value`, with a space after the colon."
    elif likely := next((said for look, said in _LIKELY_FAULTS if re.search(look, line)), None):
        message = likely
    elif unclosed:
        message = f"a bracket or quote opened here is not closed properly. {QUOTE}"
    elif "block" in context or "not allowed here" in problem:
        message = (
            "does not line up with the line above. Indent the keys of a section by the same "
            "number of spaces, and put a space after each colon."
        )
    else:
        message = f"is not valid YAML. {QUOTE}"
    return NotYaml(number, message)
