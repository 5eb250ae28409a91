"""What a server said when it did not answer, in one form whatever the shape of its body."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_SENTENCES = ("error", "message", "detail", "msg", "raw")
_LABELS = ("type", "code", "status", "param", "loc", "reason", "quotaId", "error_type")
_WINDOW = (
    r"maximum context length (?:is|of) (?:only )?(\d+)",
    r"tokens > (\d+) maximum",
    r"context limit: \d+ \+ \d+ > (\d+)",
    r"maximum number of tokens allowed \(?(\d+)",
    r"context (?:size|length|window)(?: is| of)?(?: only)? \(?(\d+)",
    r"(?:limit|maximum model length) of (\d+)",
)
_PROMPT = (
    r"(\d+) (?:in the messages|of text input)",
    r"request has (\d+) input tokens",
    r"context limit: (\d+) \+",
)


class Rejection(Exception):
    """A server's refusal. Its text may hold a key, so the exception's own message omits it."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)
        if isinstance(body, str):
            with suppress(ValueError, RecursionError):
                body = json.loads(body)
        self._fields = list(_leaves("message", body))
        self._headers = headers or {}
        self.message = " ".join(dict.fromkeys(self._values(*_SENTENCES)))
        self.words = " ".join([self.message, *self._values(*_LABELS)]).lower()
        # An error that arrives under 200 often carries its real status inside.
        inner = (code for code in self._values("code", "status") if re.fullmatch(r"[45]\d\d", code))
        self.status = int(next(inner, status)) if status == 200 else status

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words) is not None

    @property
    def window(self) -> int | None:
        return self._count("n_ctx", _WINDOW)

    @property
    def prompt_tokens(self) -> int | None:
        return self._count("n_prompt_tokens", _PROMPT)

    @property
    def affordable(self) -> int | None:
        """The output tokens that the account's credit would cover."""
        return self._count("", (r"can only afford (\d+)",))

    @property
    def tokens_a_minute(self) -> int | None:
        """A rate limit that this request passes by itself, so that waiting cannot help."""
        return self._count("", (r"too large.{0,200}per min.{0,30}?limit:? (\d+)",))

    @property
    def wait(self) -> float | None:
        """Seconds until the server wants to be asked again."""
        after = self._headers.get("retry-after", "")
        stated = [(self._headers.get("retry-after-ms", ""), 0.001), (after, 1.0)]
        stated += [(delay.removesuffix("s"), 1.0) for delay in self._values("retryDelay")]
        for number, unit in stated:
            with suppress(ValueError):
                if 0 <= float(number) < math.inf:
                    return float(number) * unit
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
        return None

    def _values(self, *names: str) -> list[str]:
        return [value for name, value in self._fields if name in names]

    def _count(self, name: str, patterns: tuple[str, ...]) -> int | None:
        words = re.sub(r"(?<=\d),(?=\d{3})", "", self.words)
        stated = self._values(name) + [n for p in patterns for n in re.findall(p, words)]
        return next((int(n) for n in stated if re.fullmatch(r"[1-9]\d{0,8}", n)), None)


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            # Validation errors echo our own request under "input".
            if inner_name != "input":
                yield from _leaves(inner_name, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(name, inner)
    elif value is not None:
        yield name, str(value)
