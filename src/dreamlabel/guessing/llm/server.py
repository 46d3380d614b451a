"""Where the texts go, and the secrets that no message may show."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from dreamlabel.core.errors import DreamlabelError

KEY_VARIABLE = "OPENAI_API_KEY"
_HOSTED = "https://api.openai.com/v1"
_TELLING_PART = 6  # characters; servers echo a key cut short, or with its middle starred
_LONGEST_QUOTE = 300


class Server:
    """An address, taken apart so that its credentials and query go only into requests."""

    def __init__(self, base_url: str | None) -> None:
        # An empty address is a slip, such as an unset shell variable, and must not mean the hosted service.
        url = _parse(os.environ.get("OPENAI_BASE_URL", _HOSTED) if base_url is None else base_url)
        self.url = f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}{url.path.rstrip('/')}"
        self.is_local = _is_loopback(url.hostname or "")
        self.query = dict(parse_qsl(url.query, keep_blank_values=True))
        self.key = _key(needed=self.url == _HOSTED)
        self.headers: dict[str, str] = {}
        secrets = [self.key, *self.query.values(), *(part.partition("=")[2] for part in url.query.split("&"))]
        if url.username or url.password:
            user, password = unquote(url.username or ""), unquote(url.password or "")
            token = b64encode(f"{user}:{password}".encode()).decode()
            self.headers["Authorization"] = f"Basic {token}"
            secrets += [user, password, token]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        # Some gateways take the key in the path. A short key is a stand-in, such as a local server's name.
        self.address = self.url.replace(self.key, "…") if len(self.key) > 2 * _TELLING_PART else self.url

    def quote(self, said: str) -> str:
        """The server's words on one short line, without secrets or anything that steers a terminal."""
        for secret in self._secrets:
            said = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[hidden]", said)
        words = "".join(char if char.isprintable() else " " for char in said[: 10 * _LONGEST_QUOTE]).split()
        line = " ".join("[hidden]" if self._tells(word) else word for word in words)
        return line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"

    def _tells(self, word: str) -> bool:
        parts = {word[at : at + _TELLING_PART] for at in range(len(word) - _TELLING_PART + 1)}
        return "***" in word or any(part in secret for secret in self._secrets for part in parts)


def _parse(given: str) -> SplitResult:
    with suppress(ValueError):
        url = urlsplit(given := given.strip())
        # An @ after the host means that a password held a / or a ?, and would be shown as the path.
        is_plain = given.isprintable() and " " not in given and given.count("@") == url.netloc.count("@")
        if is_plain and url.scheme in ("http", "https") and url.hostname and url.port != 0:
            url.hostname.encode("idna")  # raises for an empty or overlong part
            return url
    # It is not quoted, since no one can tell which part of a broken address is the password.
    raise DreamlabelError(
        "the language model's address must look like http://127.0.0.1:8080/v1 or https://HOST/v1."
    )


def _key(needed: bool) -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise DreamlabelError(f"{KEY_VARIABLE} holds a space or another character that no key has.")
    if needed and not key:
        raise DreamlabelError(f"{_HOSTED} needs a key. Set {KEY_VARIABLE}, or give a local server's address.")
    return key


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
