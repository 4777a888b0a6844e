"""The app on a folder of studies, with the real daemon, and visitors who use its forms."""

import threading
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urljoin

from werkzeug.datastructures import MultiDict

from monitor.cli.common import studies_in
from monitor.daemon import log
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon
from monitor.web.access import parse_address
from monitor.web.app import whole_application
from monitor.web.context import Workplace
from monitor.web.owner import Owner
from monitor.web.server import Server, listen, url_of
from monitor.web.setup.drafts import Drafts
from tests.support.receivers import until

PASSPHRASE = "a few plain words"


class App:
    def __init__(self, folder, **options):
        private = folder / ".private"
        self.folder, self.owner = folder, Owner(private)
        listener, address = listen(parse_address("0"))
        options = Options(stay=True, page=url_of(listener), **options)
        self.daemon = Daemon(lambda: studies_in(folder), options)
        workplace = Workplace(folder, self.owner, Drafts(private), ("app", str(folder)))
        self.flask = whole_application(self.daemon, workplace, address)
        self.server = Server(listener, self.flask)
        self.url = self.server.url

    def assistant(self):
        return Visitor(self.flask.test_client())

    def as_owner(self):
        visitor = self.assistant().open(f"/owner/{self.owner.new_link()}")
        return visitor.press("Save and start", passphrase=PASSPHRASE, again=PASSPHRASE)


@contextmanager
def running_app(folder, **options):
    app = App(folder, **options)
    app.daemon.prepare()
    thread = threading.Thread(target=app.daemon.run, daemon=True)
    thread.start()
    try:
        with app.server:
            until(lambda: all(each.state != "starting" for each in app.daemon.conditions()))
            yield app
    finally:
        app.daemon.ending.set()
        thread.join(60)
        until(log.flush)


class Visitor:
    """Follows links and sends forms as a browser without scripts would."""

    def __init__(self, client):
        self.client = client

    def _show(self, response):
        self.response, self.status = response, response.status_code
        self.path = response.request.full_path.rstrip("?")
        self.html = response.get_data().decode(errors="replace")
        self.page = _Page(self.html if response.mimetype == "text/html" else "")
        self.text = " ".join("".join(self.page.text).split())
        response.close()
        return self

    def open(self, path):
        return self._show(self.client.get(path, follow_redirects=True))

    def await_text(self, path, words):
        until(lambda: words in self.open(path).text)
        return self

    def follow(self, words):
        found = [href for text, href in self.page.links if words in "".join(text)]
        assert found, f"No link {words!r} in: {self.text}"
        return self.open(urljoin(self.path, found[0]))

    def press(self, words, changes=None, **more):
        """Send the form that has this button. `changes` replace what its inputs hold."""
        found = [
            (form, button)
            for form in self.page.forms
            for text, button in form["buttons"]
            if words in "".join(text)
        ]
        assert found, f"No button {words!r} in: {self.text}"
        form, button = found[0]
        data = MultiDict(form["values"])
        for name, value in ((changes or {}) | more).items():
            assert name in form["names"], f"The form has no {name}: {sorted(form['names'])}"
            data.setlist(name, value if isinstance(value, list) else [value])
        if "name" in button:
            data.add(button["name"], button.get("value", ""))
        action = form["action"] or self.path
        return self._show(self.client.post(action, data=data, follow_redirects=True))

    def sign(self, reason="Checked the video", **more):
        return self.press("Record this decision", by="Ana", reason=reason, **more)


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.links, self.forms, self.boxes = [], [], [], []
        self._words, self._select = [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        if tag == "form":
            form = {"action": given.get("action"), "values": [], "buttons": [], "names": set()}
            self.forms.append(form)
        elif tag == "a":
            self._words = []
            self.links.append((self._words, given["href"]))
        elif tag == "button" and self.forms and "aria-hidden" not in given:
            self._words = []
            self.forms[-1]["buttons"].append((self._words, given))
        elif tag in ("input", "select", "textarea") and "name" in given:
            self._input(tag, given)
        elif tag == "option" and self._select and "selected" in given:
            self.forms[-1]["values"][-1] = self._select, given["value"]

    def _input(self, tag, given):
        name, form = given["name"], self.forms[-1]
        form["names"].add(name)
        self._select = name if tag == "select" else None
        if given.get("type") in ("checkbox", "radio"):
            self.boxes.append((name, given.get("value", "on")))
            if "checked" not in given:
                return
        form["values"].append((name, given.get("value", "")))

    def handle_endtag(self, tag):
        if tag in ("a", "button"):
            self._words = []
        self.text.append("" if tag in ("b", "code", "a") else " ")

    def handle_data(self, data):
        self.text.append(data)
        self._words.append(data)
