"""Setting a study up and changing it, as a browser without scripts would."""

import json
import re

import pytest
from pydantic import create_model

from monitor.daemon.delivery.courier import Courier
from monitor.daemon.secrets import expand, secrets_path
from monitor.daemon.study_file import LiveStudyFile
from monitor.plan.analysis import _ANALYSES, Analysis
from monitor.plan.load import load_study
from monitor.stats.models.catalogue import KINDS
from monitor.stats.priors import FAMILIES
from monitor.web.setup.steps import STEPS
from tests.support.daemons import CLEAR, Room
from tests.support.extensions.laplace import Laplace
from tests.support.extensions.sign import Sign
from tests.support.lab import STUDY
from tests.support.receivers import MailServer

LONG = "id,group,type,time,choice\n" + "".join(
    f"p{n},{'young' if n % 2 else 'old'},{type},{10 + n * (1.5 + k)},{'helper' if n else 'other'}\n"
    for n in range(6)
    for k, type in enumerate(("new", "old"))
)
CHOICES = "id,choice\n" + "".join(f"p{n},{'helper' if n else 'other'}\n" for n in range(6))
WIDE = "id,before,after\n" + "".join(f"p{n},{n + 0.5},{n * n + 1}\n" for n in range(6))
TRIALS = "id,new_1,old_1,new_2,old_2\n" + "".join(f"p{n},{n},1{n},2{n},3{n}\n" for n in range(6))
SLACK = "https://hooks.slack.com/services/T0000/B0000/hush"
TEAMS = (
    "https://lab.environment.api.powerplatform.com:443/powerautomate/automations/direct/workflows/"
    "abc123/triggers/manual/paths/invoke?api-version=1&sig=hush"
)
MAIL = {"to": "pi@example.org", "sender": "lab@example.org", "server": "smtp.example.org"}
MAIL |= {"user": "lab", "password": "hush"}
CAUCHY = {"analysis.prior.family": "cauchy", "analysis.prior.scale": "0.707"}
EITHER = {"analysis.alternative": "two-sided"}
RULE = {
    "stopping.boundaries.h1": "10",
    "stopping.boundaries.h0": "1/10",
    "stopping.min_n": "20",
    "stopping.step": "2",
    "stopping.max_n": "22",
}
PAIRED = (
    {"analysis.test": "paired", "data.value": "time", "data.condition": "type"},
    {"analysis.contrast": ("new", "old")} | CAUCHY | EITHER,
)


def fill(visitor, answers):
    """A tuple is a row's inputs, and a list is an input's rows."""
    typed = {}
    for key, value in answers.items():
        if f"{key}:0" not in visitor.page.forms[-1]["names"]:  # it appears with an earlier answer
            visitor.press("Update the page", typed)
            typed = {}
        row = value if isinstance(value, tuple) else (value,)
        typed |= {f"{key}:{n}": text for n, text in enumerate(row)}
    return visitor.press("Update the page", typed)


def begin(app, sheet=LONG, title="Toy study"):
    folder = app.folder / "data"
    folder.mkdir(exist_ok=True)
    (folder / "sheet.csv").write_text(sheet, encoding="utf-8")
    visitor = fill(app.as_owner().open("/new"), {"title": title, "folder": str(folder)})
    return visitor.press("Continue").press("Continue")


def complete(visitor, columns, test, cleaning=None, rule=None):
    for answers in (columns, test, cleaning or {}, RULE | (rule or {})):
        assert fill(visitor, answers).press("Continue").status == 200, visitor.text
    return visitor


def register(visitor):
    visitor.press("Finish").press("Register and start", by="Ana")
    assert "The plan is registered" in visitor.text


@pytest.mark.parametrize(
    ("sheet", "columns", "test", "rule"),
    [
        (LONG, *PAIRED, {}),
        (TRIALS, {"analysis.test": "paired"}, PAIRED[1], {}),
        (
            WIDE,
            {"analysis.test": "paired", "data.value": ["after", "before"]},
            {"analysis.contrast": ("after", "before")} | CAUCHY | EITHER,
            {},
        ),
        (
            LONG,
            {"analysis.test": "one-sample", "data.value": "time", "data.condition": "type"},
            {"analysis.score": "new / old", "analysis.against": "1"} | CAUCHY | EITHER,
            {},
        ),
        (
            LONG,
            {"analysis.test": "two-sample", "data.value": "time", "data.group": "group"},
            {"analysis.contrast": ("young", "old")} | CAUCHY | EITHER,
            {"stopping.unit": "per-group"},
        ),
        (
            LONG,
            PAIRED[0] | {"analysis.test": "two-sample", "data.group": "group"},
            {"analysis.groups": ("young", "old")} | PAIRED[1],
            {"stopping.unit": "total"},
        ),
        (
            CHOICES,
            {"analysis.test": "binomial"},
            {"analysis.contrast": ("helper", "other"), "analysis.against": "0.5"}
            | {"analysis.prior.family": "beta", "analysis.prior.a": "1", "analysis.prior.b": "1"}
            | EITHER,
            {},
        ),
        (
            WIDE,
            {"analysis.test": "correlation"},
            {"analysis.contrast": ("before", "after"), "analysis.prior.family": "stretched-beta"}
            | {"analysis.prior.kappa": "1"}
            | EITHER,
            {},
        ),
        (
            LONG,
            PAIRED[0] | {"analysis.test": "anova", "data.group": "group"},
            {"analysis.effect": "type:group", "analysis.slopes": "false"}
            | {"analysis.prior.family": "jzs", "analysis.prior.fixed": "0.5"}
            | {"analysis.prior.random": "1"},
            {"stopping.unit": "total"},
        ),
    ],
    ids=[
        "paired",
        "columns",
        "wide",
        "score",
        "groups",
        "gain",
        "binomial",
        "correlation",
        "mixed anova",
    ],
)
def test_every_kind_of_test_can_be_set_up_and_counts_everyone(
    tmp_path, start, sheet, columns, test, rule
):
    visitor = begin(start(), sheet)
    trials = {"data.trials": "2" if sheet == LONG else "1"}
    complete(visitor, columns, test, trials, rule)
    assert "6 participants already in the folder will count" in visitor.press("Finish").text
    register(visitor)
    visitor.await_text("/studies/toy-study/", "6 included")
    path = tmp_path / "toy-study.yaml"
    assert load_study(path).plan.analyses[0].test == columns["analysis.test"]
    assert "# The test." in path.read_text(encoding="utf-8")


def test_a_factor_with_brackets_in_its_name_can_be_the_effect(tmp_path, start):
    visitor = begin(start(), LONG.replace("type", "type (test)"))
    columns = {"analysis.test": "anova", "data.value": "time", "data.condition": "type (test)"}
    fill(visitor, columns).press("Continue")
    [effect] = re.findall(r'<option value="([^"]+)">type \(test\)<', visitor.html)
    prior = {"analysis.prior.family": "jzs", "analysis.prior.fixed": "0.5"}
    answers = {"analysis.effect": effect, "analysis.slopes": "false", **prior}
    fill(visitor, answers | {"analysis.prior.random": "1"}).press("Continue")
    assert visitor.status == 200 and "Which trials and people count?" in visitor.text


def test_no_prior_direction_or_boundary_is_chosen_silently(tmp_path, start):
    visitor = fill(begin(start()), PAIRED[0]).press("Finish")
    for label in ("Prior", "Prediction", "Stop for an effect", "Stop for no effect", "first look"):
        assert label in visitor.text.partition("Still to settle")[2]
    assert "Register and start" not in visitor.text


def test_a_fault_is_shown_at_its_field_and_what_was_typed_stays(start):
    visitor = complete(begin(start()), *PAIRED).press("Rule")
    fill(visitor, {"stopping.boundaries.h0": "10"}).press("Continue")
    assert visitor.status == 400 and "For BF01 = 10, write 1/10" in visitor.text
    fill(visitor.press("Cleaning"), {"data.keep": ("time", "above", "")}).press("Continue")
    assert visitor.status == 400 and '<option value="above" selected>' in visitor.html


def test_answers_that_no_longer_apply_leave_the_study_file(tmp_path, start):
    visitor = complete(begin(start()), *PAIRED).press("Test")
    fill(visitor, {"analysis.prior.family": "point", "analysis.prior.location": "0.4"})
    register(visitor)
    [analysis] = json.loads(load_study(tmp_path / "toy-study.yaml").plan.canonical())["analysis"]
    assert analysis["prior"] == {"family": "point", "location": 0.4}


def test_the_picker_finds_the_folder_and_a_draft_can_be_taken_up_again(tmp_path, start):
    (tmp_path / "data" / "booth").mkdir(parents=True)
    app = start()
    visitor = fill(app.as_owner().open("/new"), {"title": "Toy", "folder": str(tmp_path / "no")})
    assert "no such folder" in visitor.press("Continue").text
    fill(visitor, {"folder": str(tmp_path / "data")}).press("booth").press("Use this folder")
    visitor = app.as_owner().open("/new").press("Go on")
    assert f'value="{(tmp_path / "data" / "booth").as_posix()}"' in visitor.html


def test_a_second_study_of_the_same_name_gets_a_record_of_its_own(tmp_path, start):
    app = start()
    for _ in range(2):
        register(complete(begin(app), *PAIRED))
    assert sorted(file.study for file in app.daemon.files()) == ["toy-study", "toy-study-2"]


def test_a_recipient_gets_a_test_and_their_address_stays_private(tmp_path, start):
    visitor = complete(begin(start()), *PAIRED).press("Update the page", service="mail")
    with MailServer() as mail:
        typed = {"to": "pi", "sender": "lab@example.org", "server": "127.0.0.1", "name": "PI"}
        assert "not a mail address" in visitor.press("Add, and", typed).text
        visitor.press("Update the page", service="other")
        visitor.press("Add, and", url=mail.url, blind="on")
        assert "was sent to PI" in visitor.text and len(mail.messages) == 1
        register(visitor)
    [recipient] = load_study(tmp_path / "toy-study.yaml").notify
    assert recipient.blind and recipient.url.startswith("${")
    holders = [p.name for p in tmp_path.rglob("*.*") if p.is_file() and b"pi@" in p.read_bytes()]
    assert holders == ["secrets.env"]


@pytest.mark.parametrize(
    ("service", "typed", "url"),
    [
        ("slack", {"webhook": SLACK}, SLACK),
        ("teams", {"workflow": TEAMS}, TEAMS),
        ("ntfy", {"topic": "lab", "token": "tk_hush"}, "ntfys://ntfy.sh/lab?"),
        ("mail", MAIL, "mailtos://smtp.example.org:587?"),
    ],
)
def test_each_service_s_form_keeps_its_secret_apart_until_the_recipient_goes(
    tmp_path, start, monkeypatch, service, typed, url
):
    monkeypatch.setattr("monitor.web.setup.recipients.send_test", lambda *_: None)  # not sent
    monkeypatch.setattr(Courier, "address", lambda *_, **__: None)  # nor can the daemon send
    room = Room(tmp_path)
    visitor = start().as_owner().open("/studies/toy/change?step=messages")
    visitor.press("Update the page", service=service).press("Add, and", typed, name="PI")
    assert "hush" not in visitor.html and "was sent to PI" in visitor.text
    visitor.press("Finish").press("Save")
    [recipient] = load_study(room.path).notify
    address = expand(recipient.url, "url")
    assert address.startswith(url) and "hush" in address
    assert "hush" not in room.path.read_text(encoding="utf-8")
    visitor.follow("Change who is told").press("Remove")
    assert "hush" in secrets_path().read_text(encoding="utf-8")  # the study still uses it
    visitor.press("Finish").press("Save")
    assert "hush" not in secrets_path().read_text(encoding="utf-8")


@pytest.mark.parametrize("buttons", [["Remove"], ["Finish", "Discard"]])
def test_a_secret_that_never_reached_a_study_file_is_deleted(start, monkeypatch, buttons):
    monkeypatch.setattr("monitor.web.setup.recipients.send_test", lambda *_: None)
    visitor = start().as_owner().press("Messages").press("Update the page", service="slack")
    visitor.press("Add, and", name="PI", webhook=SLACK)
    assert "hush" in secrets_path().read_text(encoding="utf-8")
    for button in buttons:
        visitor.press(button)
    assert "hush" not in secrets_path().read_text(encoding="utf-8")


def test_a_new_kind_of_test_and_a_new_prior_need_nothing_of_the_forms(tmp_path, start, monkeypatch):
    monkeypatch.setitem(KINDS, "sign", Sign)
    monkeypatch.setitem(_ANALYSES, "sign", create_model("Sign", __base__=(Sign, Analysis)))
    monkeypatch.setitem(FAMILIES, "laplace", Laplace)
    visitor = fill(begin(start()), PAIRED[0])
    assert "Counts the signs" in visitor.text
    fill(visitor.press("Test"), {"analysis.prior.family": "laplace"})
    assert "Spread The mean distance from 0." in visitor.text
    fill(visitor.press("Columns"), PAIRED[0] | {"analysis.test": "sign"}).press("Continue")
    fill(visitor, {"analysis.between_conditions": ["new", "old"]})
    fill(fill(visitor.press("Cleaning"), {"data.trials": "2"}).press("Rule"), RULE)
    register(visitor)
    visitor.await_text("/studies/toy-study/", "6 included")
    assert "Bayesian sign test" in visitor.follow("Plan").text


def locked_room(tmp_path, start, **changes):
    room = Room(tmp_path, **changes)
    room.path.write_text("# Ask Ana first.\n" + room.path.read_text("utf-8"), encoding="utf-8")
    room.add(1.375)
    return room, start().as_owner().await_text("/studies/toy/", "1 included").follow("Plan")


def test_an_amendment_changes_only_what_was_changed(tmp_path, start):
    data = STUDY["data"] | {"condition": {"column": "type", "pattern": "(new|old)"}}
    data |= {"keep": {"time": {"above": 0, "max": 90}}, "drop": {"type": ["x", "y"]}}
    room, visitor = locked_room(tmp_path, start, data=data | {"range": [0, 60]}, blind=False)
    before = room.path.read_text(encoding="utf-8")
    visitor.follow("Change the plan")
    for step in STEPS.values():
        visitor.press(step.name)
    assert "The plan stays as it is" in visitor.text
    fill(visitor.press("Rule"), {"stopping.max_n": "12"}).press("Finish")
    assert "What changes stopping.max_n: 10 to 12 toy" in visitor.text
    assert "Give your name" in visitor.press("Amend the plan", by="Ana").text
    assert room.path.read_text(encoding="utf-8") == before
    visitor.press("Amend the plan", by="Ana", reason="More funds")
    assert room.path.read_text(encoding="utf-8") == before.replace("max_n: 10", "max_n: 12")
    assert "Amended the plan: More funds" in visitor.follow("History").text


def test_an_amendment_is_not_offered_in_reverse_before_the_daemon_has_read_it(
    tmp_path, start, monkeypatch
):
    _, visitor = locked_room(tmp_path, start)
    monkeypatch.setattr(LiveStudyFile, "reload", lambda self: False)
    fill(visitor.follow("Change the plan"), {"stopping.max_n": "12"}).press("Finish")
    visitor.press("Amend the plan", by="Ana", reason="More funds")
    assert "n = 12" in visitor.text and "What changes" not in visitor.text


def test_the_preview_of_a_change_brings_nobody_erased_back(tmp_path, start):
    _, visitor = locked_room(tmp_path, start)
    visitor.open("/studies/toy/participant?id=p1").follow("Erase").sign(sure="on")
    visitor.open("/studies/toy/change?step=finish")
    assert "decisions are not applied here" in visitor.text and "p1" not in visitor.text


def test_changes_begun_before_someone_else_s_edit_do_not_overwrite_it(tmp_path, start):
    room, visitor = locked_room(tmp_path, start)
    fill(visitor.follow("Change the plan"), {"stopping.max_n": "12"}).press("Finish")
    room.edit(title="Theirs")
    assert "edited since you began" in visitor.press("Amend the plan", by="A", reason="B").text
    assert load_study(room.path).title == "Theirs"


def test_set_up_shows_no_rows_of_a_blind_study(tmp_path, start):
    room, visitor = locked_room(tmp_path, start, blind=True)
    pages = visitor.follow("Change the name").html
    fill(visitor.press("Cleaning"), {"data.range": ("0", "1")})
    pages += "".join(visitor.press(step.name).html for step in STEPS.values())
    pages += fill(visitor.open("/new"), {"folder": str(room.folder)}).html
    assert "The rows are hidden" in visitor.text and "11.375" not in pages


def test_the_browser_cannot_set_a_script(tmp_path, start):
    room, visitor = locked_room(tmp_path, start)
    (tmp_path / "model.py").write_text("print()", encoding="utf-8")
    visitor.follow("Change the plan").press("Finish").press("Edit as text")
    visitor.press("Check it", text="analysis: {test: Script, script: model.py}")
    assert "cannot be set or changed in the browser" in visitor.text
    assert "cannot be set here" in visitor.press("Check it", text="interpreter: sh").text
    fill(visitor.follow("Cancel").press("Columns"), {"analysis.test": "script"}).press("Finish")
    assert "cannot be set or changed in the browser" in visitor.text
    room.edit(analysis={"test": "script", "script": "model.py"})
    visitor.await_text("/studies/toy/plan", "What changes").follow("Amend the plan")
    assert "cannot be set or changed in the browser" in visitor.text


def test_a_study_with_a_script_can_still_have_its_rule_amended(tmp_path, start):
    (tmp_path / "model.py").write_text("print()", encoding="utf-8")
    room, visitor = locked_room(tmp_path, start, analysis={"test": "script", "script": "model.py"})
    fill(visitor.follow("Change the plan"), {"stopping.max_n": "12"})
    assert "cannot simulate" in visitor.text
    visitor.press("Finish").press("Amend the plan", by="Ana", reason="More funds")
    assert room.ask(lambda desk: desk.state.plan.stopping.max_n) == 12


def test_a_stopped_study_goes_on_under_a_new_rule(tmp_path, start):
    Room(tmp_path).add(*CLEAR)
    visitor = start().as_owner().await_text("/studies/toy/plan", "Go on under a new rule")
    fill(visitor.follow("Go on under"), {"stopping.boundaries.h1": "1e9"}).press("Finish")
    assert "KEEP TESTING" in visitor.press("Resume under", by="Ana", reason="A reviewer").text


def test_the_owner_is_offered_the_service(tmp_path, start, monkeypatch):
    asked = []
    monkeypatch.setattr("monitor.daemon.service.is_installed", lambda: bool(asked))
    monkeypatch.setattr("monitor.daemon.service.install", lambda words: asked.append(words))
    visitor = start().as_owner().follow("This computer").press("Start seqmon automatically")
    assert asked == [["app", str(tmp_path)]] and "Remove the service" in visitor.text
