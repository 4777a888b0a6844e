"""`seqmon app` as a process."""

import subprocess

import requests

from tests.support.daemons import command, seqmon


def test_app_starts_on_an_empty_folder_and_a_second_one_only_gives_a_new_link(tmp_path):
    words = "app", tmp_path / "studies", "--http", "0", "--no-browser"
    with (
        subprocess.Popen(command(*words), stdout=subprocess.PIPE, encoding="utf-8") as app,
        requests.Session() as session,
    ):
        try:
            session.trust_env = False
            link = next(line.strip() for line in app.stdout if line.startswith("http://127.0.0.1"))
            assert "Choose the owner" in session.get(link, timeout=60).text
            assert session.get(link.partition("owner/")[0] + "health", timeout=60).ok
            again = seqmon(*words, "--reset-passphrase")
            assert again.returncode == 0 and "already running" in again.stdout
            assert session.get(link, timeout=60).status_code == 403
            assert session.get(again.stdout.split()[-1], timeout=60).ok
        finally:
            app.terminate()
