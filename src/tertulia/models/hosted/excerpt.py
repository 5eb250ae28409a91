"""A server's own words, made safe to show and to log."""

import re

LENGTH = 240
HIDDEN = "[hidden]"
_WORD = re.compile(r"[\w*…+%~-]+(?:\.+[\w*…+%~-]+)*", re.ASCII)
_KEY_LIKE = re.compile(r"\*{3}|^(?:sk-|AIza).{6}")
# A run of this many characters from a secret gives a word away, as do the secret's last four.
_RUN = 6


def excerpt(text: str, secrets: tuple[str, ...]) -> str:
    text = re.sub(r"(?s)<(style|script)\b.*?</\1>|</?[a-zA-Z!][^<>]*>", " ", text[:8_000])
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    for secret in secrets:
        # A placeholder key such as "x" must not blot out letters of other words.
        edge = "" if len(secret) >= _RUN else "[A-Za-z0-9]"
        whole = f"(?<!{edge}){re.escape(secret)}(?!{edge})" if edge else re.escape(secret)
        text = re.sub(whole, HIDDEN, text)
    long_secrets = [secret for secret in secrets if len(secret) >= _RUN]
    pieces = {s[at : at + _RUN] for s in long_secrets for at in range(len(s) - _RUN + 1)}
    endings = tuple(secret[-4:] for secret in long_secrets)

    def screen(match: re.Match[str]) -> str:
        word = match[0]
        leaks = word.endswith(endings) or any(piece in word for piece in pieces)
        return HIDDEN if leaks or _KEY_LIKE.search(word) else word

    text = _WORD.sub(screen, text)
    return text if len(text) <= LENGTH else text[:LENGTH].rstrip() + "…"
