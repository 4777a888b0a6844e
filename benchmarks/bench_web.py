"""Times the app's pages at 2,000 participants, and set-up's preview of a folder of 200 files."""

import http.client
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

PASSPHRASE = "only for this benchmark"
STUDY = """\
study: {name}
folder: {name}
data:
  files: "*.csv"
  participant: id
  value: time
  condition: type
  trials: {trials}
  transform: log10
  trim: {{sd: 2.5, within: condition}}
analysis:
  test: paired
  contrast: [new, old]
  alternative: greater
  prior: {{family: cauchy, scale: medium}}
stopping: {{boundaries: {{h0: 1e-9, h1: 1e9}}, min_n: 20, step: 1, max_n: 5000}}
"""


def write_study(root: Path, name: str, people: int, trials: int) -> None:
    """One participant in fifty has a mistyped value, so that there are questions to show."""
    chance = random.Random(1)
    (root / name).mkdir()
    (root / f"{name}.yaml").write_text(STUDY.format(name=name, trials=trials))
    for number in range(1, people + 1):
        kinds = ("new", "old") * (trials // 2)
        rows = [f"p{number},{kind},{chance.lognormvariate(2, 0.5):.3f}" for kind in kinds]
        if number % 50 == 0:
            rows[3] += "s"
        (root / name / f"p{number}.csv").write_text("\n".join(["id,type,time", *rows, ""]))


class Browser:
    """One connection, with the session's cookie."""

    def __init__(self, url: str) -> None:
        self._link, self._cookie = http.client.HTTPConnection(urlsplit(url).netloc), ""

    def ask(self, path: str, form: dict[str, str] | None = None) -> str:
        headers = {"Cookie": self._cookie, "Content-Type": "application/x-www-form-urlencoded"}
        self._link.request("POST" if form else "GET", path, form and urlencode(form), headers)
        answer = self._link.getresponse()
        text = answer.read().decode()
        self._cookie = answer.headers.get("Set-Cookie", self._cookie).partition(";")[0]
        return self.ask(answer.headers["Location"]) if answer.status == 303 else text

    def send(self, path: str, **form: str) -> str:
        token = re.findall('name="csrf_token" value="(.*?)"', self.ask(path))[0]
        return self.ask(path, form | {"csrf_token": token})

    def seconds(self, path: str, expected: str) -> float:
        start = time.perf_counter()
        assert expected in self.ask(path), path
        return time.perf_counter() - start


def measure(link: str, root: Path) -> None:
    browser, study = Browser(link), "/studies/large/"
    browser.send(urlsplit(link).path, passphrase=PASSPHRASE, again=PASSPHRASE)
    while not all(words in browser.ask("/") for words in ("1,960 included", "196 included")):
        time.sleep(0.5)
    for name, path, expected in (
        ("All studies", "/", "KEEP TESTING"),
        ("To do, with 40 held", study, "Row 5"),
        ("Participants", study + "participants", "p199"),
        ("One participant", study + "participant?id=p50", "Row 5"),
        ("History", study + "history", "Locked the plan"),
        ("Results", study + "results", "BF10"),
    ):
        first, *rest = (browser.seconds(path, expected) for _ in range(12))
        times = f"{1000 * median(rest):.0f} ms (first: {1000 * first:.0f} ms)"
        print(f"| {name}, 2,000 participants | {times} |")
    after_news = []
    for number in range(1, 4):
        text = (root / "large" / f"p{number}.csv").read_text().replace(f"p{number},", f"q{number},")
        (root / "large" / f"q{number}.csv").write_text(text.replace(",new,", ",new,1"))
        time.sleep(3)
        after_news.append(browser.seconds("/", f"1,96{number} included"))
    print(f"| All studies, first after a new file | {1000 * median(after_news):.0f} ms |")
    path = "/studies/small/change?step=cleaning"
    taken = median(browser.seconds(path, "p200.csv") for _ in range(3))
    print(f"| Set-up's preview of 200 files of 160 trials | {taken:.2f} s |")


def main() -> None:
    print("| Page | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_study(root, "large", 2000, 8)
        write_study(root, "small", 200, 160)
        words = ["app", scratch, "--http", "0", "--no-browser", "--state", str(root / "state")]
        log = {"SEQMON_LOG": str(root / "log.txt")}
        line = [sys.executable, "-m", "monitor", *words]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=os.environ | log) as app:
            try:
                assert app.stdout
                measure(next(text.strip() for text in app.stdout if "/owner/" in text), root)
            finally:
                app.terminate()


if __name__ == "__main__":
    main()
