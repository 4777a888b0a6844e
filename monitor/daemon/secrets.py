"""The values of `${VAR}` in study files: from the environment, else from a private file."""

import io
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from dotenv import dotenv_values, set_key, unset_key
from platformdirs import user_config_path

from monitor.errors import SeqmonError, UsageError
from monitor.text import encoding_of

_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_NAME = re.compile(r"\w+")
_writing = threading.Lock()


def secrets_path() -> Path:
    """The private file, which has a line `NAME=value` for each secret."""
    chosen = os.environ.get("SEQMON_SECRETS")
    return Path(chosen) if chosen else user_config_path("seqmon", appauthor=False) / "secrets.env"


def _kept() -> dict[str, str | None]:
    path = secrets_path()
    try:
        data = path.read_bytes()
        text = data.decode(encoding_of(data) or "utf-8")
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeDecodeError):
        raise UsageError(f"{path} cannot be read. Save it as plain text, as this user.") from None
    return dotenv_values(stream=io.StringIO(text), interpolate=False)


def secret(name: str) -> str:
    """The value of a variable; empty if it is not set."""
    return os.environ.get(name, "").strip() or (_kept().get(name) or "").strip()


def not_kept(urls: Iterable[str]) -> list[str]:
    """The variables of `urls` that the private file lacks, so that a service would lack them."""
    kept = _kept()
    names = {name for url in urls for name in _VARIABLE.findall(url) if _NAME.fullmatch(name)}
    return sorted(name for name in names if not kept.get(name))


def expand(url: str, where: str) -> str:
    """`url` with each ${VAR} filled in. `where` names the key, for an error."""
    values = {name: secret(name) for name in _VARIABLE.findall(url)}
    if not all(value or _NAME.fullmatch(name) for name, value in values.items()):
        # It may be the secret itself, so it is not quoted.
        raise UsageError(
            f"{where}: only a variable's name goes inside ${{...}}, as in ${{PI_MAIL}}."
        )
    if unset := [name for name, value in values.items() if not value]:
        raise UsageError(
            f"{where}: the variable {', '.join(unset)} is not set. Add a line {unset[0]}=... to "
            f"{secrets_path()}, or set it in seqmon's environment."
        )
    return _VARIABLE.sub(lambda match: values[match[1]], url)


@contextmanager
def _changing() -> Iterator[Path]:
    path = secrets_path()
    try:
        with _writing:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            yield path
            path.chmod(0o600)
    except OSError as error:
        raise SeqmonError(f"{path} cannot be written: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SeqmonError(f"{path} cannot be changed. Save it as UTF-8.") from None


def keep_secret(study: str, recipient: str, url: str) -> str:
    """Put a recipient's URL in the private file. Returns the `${VAR}` that stands for it."""
    words = re.findall(r"[A-Z0-9]+", f"{study} {recipient}".upper())
    # Names that differ only in punctuation, or have no Latin letters, must not share a variable.
    digest = sha256(f"{study}\n{recipient}".encode()).hexdigest()[:6].upper()
    name = "_".join(["SEQMON", *words, digest])
    with _changing() as path:
        set_key(path, name, url)
    return f"${{{name}}}"


def forget_secret(reference: str) -> None:
    """Remove what `keep_secret` kept. A variable that someone named themselves is left alone."""
    made = re.fullmatch(r"\$\{(SEQMON_\w*[0-9A-F]{6})\}", reference)
    if made and made[1] in _kept():
        with _changing() as path:
            unset_key(path, made[1])
