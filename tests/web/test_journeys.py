"""Two labs go from an empty folder to the report, in Chromium and with no terminal."""

import random

from openpyxl import Workbook

from monitor.plan.load import load_study
from tests.support.browser import answer, chromium_tab, press
from tests.support.pages import PASSPHRASE
from tests.support.receivers import Webhook, until


def claim(tab, app):
    tab.goto(f"{app.url}owner/{app.owner.new_link()}")
    tab.fill("#passphrase", PASSPHRASE)
    tab.fill("#again", PASSPHRASE)
    press(tab, "Save and start")


def sign(tab, button, reason):
    tab.fill("#by", "Ana")
    tab.fill("#reason", reason)
    press(tab, button)


def reload_until(tab, words):
    until(lambda: tab.reload() and words in tab.inner_text("main"))


def stop_at(tab, *numbers):
    keys = ("boundaries.h1", "boundaries.h0", "min_n", "step", "max_n")
    for key, number in zip(keys, numbers, strict=True):
        answer(tab, f"stopping.{key}", number)


def infant(folder, id, second_coder=True, slip=None):
    draw, lines = random.Random(id), ["child,trial,speech,coder1,coder2"]
    for trial, speech in enumerate(["IDS", "ADS"] * 2, 1):
        look = round((11 if speech == "IDS" else 6) + draw.random(), 2)
        recoded = slip if slip and trial == 3 else round(look + 0.1, 2) if second_coder else ""
        lines.append(f"{id},{trial},{speech},{look},{recoded}")
    (folder / f"{id}.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_log(folder, *rows):
    book = Workbook()
    for row in [("child", "excluded because", "checked by"), *rows]:
        book.active.append(row)
    book.save(folder.parent / "draft.xlsx")
    (folder.parent / "draft.xlsx").replace(folder / "log.xlsx")


def test_a_baby_lab_with_a_second_coder_and_an_excel_log(tmp_path, start):
    data = tmp_path / "booth"
    data.mkdir()
    infant(data, "pilot1")
    write_log(data, ("pilot1", "", "AB"))
    app = start()
    with chromium_tab() as tab, Webhook() as hook:
        claim(tab, app)
        answer(tab, "title", "Infant-directed speech")
        answer(tab, "folder", str(data))
        assert "coder2" in tab.inner_text("aside table")
        press(tab, "Continue")
        answer(tab, "data.roster.file", "log.xlsx")
        answer(tab, "data.roster.exclude", "excluded because")
        answer(tab, "data.roster.ready.column", "checked by")
        press(tab, "Continue")
        answer(tab, "analysis.test", "paired")
        answer(tab, "data.derive", "look", "coalesce(coder2, coder1)")
        answer(tab, "data.value", "look")
        press(tab, "Continue")
        answer(tab, "analysis.contrast", "IDS", "ADS")
        assert "Would count" in tab.inner_text("#reading")
        press(tab, "Continue")
        assert tab.locator(".fault").count() == 2  # neither prior nor direction is presumed
        answer(tab, "analysis.prior.family", "cauchy")
        answer(tab, "analysis.prior.scale", "0.707")
        answer(tab, "analysis.alternative", "greater")
        press(tab, "Continue")
        assert "The sample has 4." in tab.inner_text("main")
        answer(tab, "data.trials", "4")
        answer(tab, "data.exclude", "pilot*")
        answer(tab, "data.range", "0", "30")
        answer(tab, "data.transform", "log10")
        press(tab, "Continue")
        stop_at(tab, "10", "1/10", "4", "2", "20")
        answer(tab, "blind", "true")
        assert "False-positive rate" in tab.inner_text("#outlook")
        press(tab, "Continue")
        tab.check("[name=service][value=other]")
        tab.fill("#name", "PI")
        tab.fill("#url", hook.url)
        press(tab, "Add, and send a test")
        hook.wait(1)
        press(tab, "Continue")
        sign(tab, "Register and start", "")
        study = tmp_path / "infant-directed-speech.yaml"
        assert load_study(study).plan.sha256 in tab.inner_text("#text")
        assert hook.url not in study.read_text(encoding="utf-8")

        press(tab, "Sign out")
        infant(data, "B1", second_coder=False)
        infant(data, "B2", slip="112.5")
        for id in ("B3", "B4", "B5"):
            infant(data, id)
        listed = [("B1", "", "AB"), ("B2", "", "AB"), ("B3", "fussy", "AB"), ("B4", "", "AB")]
        write_log(data, *listed, ("B5",), ("B6",), ("B7",))
        tab.wait_for_selector("text=Settle 1 question")
        press(tab, "Settle 1 question")
        reload_until(tab, "2 included")
        infant(data, "B1")
        reload_until(tab, "Data that have changed")
        rows = " ".join(tab.locator("table.sheet").all_inner_texts())
        assert "changed" in rows and "11." not in rows and "6." not in rows
        press(tab, "use the new scores")
        sign(tab, "Record this decision", "The second coder's values")
        press(tab, "Exclude them", within="form.asks")
        sign(tab, "Record this decision", "The video is lost")
        press(tab, "Participants")
        press(tab, "B2")
        press(tab, "History")
        infant(data, "B6")
        write_log(data, *listed, ("B5", "", "CD"), ("B6", "", "CD"))
        tab.wait_for_selector("#live.stopped")
        until(lambda: any(message.title.startswith("STOP") for message in hook.messages))

        press(tab, "Results")
        tab.fill("#passphrase", PASSPHRASE)
        press(tab, "Sign in", within="main")
        assert "evidence for H1" in tab.inner_text("main")
        press(tab, "Open the report")
        assert "fussy" in tab.inner_text("body") and "The video is lost" in tab.inner_text("body")


def session(folder, number, accuracy=1.0):
    draw, lines = random.Random(number), ["subject,phase,match,load,correct,rt"]
    lines.append(f"s{number},practice,con,low,1,900")
    for trial in range(48):
        match, load = ("con", "inc")[trial % 2], ("low", "high")[trial // 2 % 2]
        rt = draw.gauss(500 + (150 if (match, load) == ("inc", "high") else 0), 30)
        rt = 2900 if trial == 7 else round(rt)
        lines.append(f"s{number},test,{match},{load},{int(draw.random() < accuracy)},{rt}")
    (folder / f"s{number}.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def test_an_online_reaction_time_study_with_trimming_and_an_anova(tmp_path, start):
    data = tmp_path / "online"
    data.mkdir()
    session(data, 1)
    session(data, 2, accuracy=0.5)
    with chromium_tab() as tab:
        claim(tab, start())
        answer(tab, "title", "Stroop under load")
        answer(tab, "folder", str(data))
        press(tab, "Continue")
        press(tab, "Continue")
        answer(tab, "analysis.test", "anova")
        answer(tab, "data.condition", "match")
        answer(tab, "data.condition", "load", row=1)
        press(tab, "Continue")
        answer(tab, "analysis.effect", "match:load")
        answer(tab, "analysis.slopes", "true")
        answer(tab, "analysis.prior.family", "jzs")
        answer(tab, "analysis.prior.fixed", "0.5")
        answer(tab, "analysis.prior.random", "1")
        press(tab, "Continue")
        answer(tab, "data.trials", "49")
        answer(tab, "data.require", "accuracy above 80%", "mean(correct) > 0.8")
        answer(tab, "data.keep", "phase", "values", "test")
        answer(tab, "data.keep", "correct", "values", "1", row=1)
        answer(tab, "data.trim", "2.5", "sd", "condition")
        reading = tab.inner_text("#reading")
        assert "accuracy above 80%" in reading and "trim" in reading
        press(tab, "Continue")
        stop_at(tab, "10", "1/10", "8", "4", "24")
        answer(tab, "stopping.deadline", "2099-06-30")
        answer(tab, "form.assume.means", "inc_high", "40")
        answer(tab, "form.assume.sd", "60")
        assert "the means given" in tab.inner_text("#outlook")
        press(tab, "Continue")
        press(tab, "Continue")
        sign(tab, "Register and start", "osf.io/abcde")

        press(tab, "Plan")
        press(tab, "Change the plan")
        answer(tab, "stopping.min_n", "6")
        press(tab, "Finish")
        assert "stopping.min_n: 8 to 6" in tab.inner_text("main")
        sign(tab, "Amend the plan", "Fewer credits than we hoped")
        for number in range(3, 8):
            session(data, number)
        tab.wait_for_selector("#live.stopped")
        press(tab, "To do")
        assert "Excluded by the plan's rules (1)" in tab.inner_text("main")
        press(tab, "Results")
        press(tab, "Text for the paper")
        assert "Fewer credits than we hoped" in tab.inner_text("#text")
        press(tab, "Results")
        press(tab, "Open the report")
        assert "stopped at n = 6" in tab.inner_text("body")
