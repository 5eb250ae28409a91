"""From a failed call to its cause and remedy. The body decides first, because statuses mislead."""

import math
import re

from tertulia.models.base import Fault, ModelError
from tertulia.models.deadlines import CALL_VARIABLE
from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.rejection import Rejection

_BY_WORDS = {
    Fault.NO_CREDIT: (
        r"insufficient[_ ](quota|balance|credit|funds)|credit[_ ]balance|credits are depleted"
        r"|billing_(error|hard_limit|not_active)|api usage limits|key limit exceeded"
    ),
    Fault.BAD_KEY: (
        r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect|valid)[_ ]api[_ ]key"
        r"|authentication_error"
    ),
    Fault.OVERFLOW: (
        r"context_(length|window)_exceeded|exceed_context_size|maximum (context|model) length"
        r"|(prompt|input).{0,20} too long|input token count.{0,20} exceeds|request too large"
        r"|(exceed|greater than|overflow).{0,40}context (length|size|window|limit)"
    ),
    Fault.UNKNOWN_MODEL: (
        r"model_not_found|(unknown|invalid|no such|not a valid) model|model not exist"
        r"|\bmodel\b( \S+)? (is |was |has been )?"
        r"(not found|does not exist|decommissioned|deprecated|retired|no longer available)"
    ),
    Fault.REFUSED: r"content[_ ](filter|policy|management)|moderation|flagged|exists risk",
    Fault.RATE_LIMIT: r"rate[_ ]limit|resource_exhausted|in[-_ ]flight",
}
_BY_STATUS = {
    401: Fault.BAD_KEY,
    402: Fault.NO_CREDIT,
    403: Fault.BAD_KEY,
    404: Fault.UNKNOWN_MODEL,
    408: Fault.UNAVAILABLE,
    409: Fault.UNAVAILABLE,
    410: Fault.UNKNOWN_MODEL,
    413: Fault.OVERFLOW,
    429: Fault.RATE_LIMIT,
}
_LASTING_QUOTA = r"per[-_ ]?day|daily|limit: 0\b"
_TOKEN_RATE = r"tokens per (min|hour|day)|\btp[mhd]\b"
OTHER_API = r"only (supported|available) (in|on|through|via|with).{0,12}responses|not a chat model"
_ANOTHER = "choose another model with --model"
_EXCERPT_CHARACTERS = 240
_HIDDEN = "[hidden]"
_WORD = re.compile(r"[\w*…+%~-]+(?:\.+[\w*…+%~-]+)*", re.ASCII)
_KEY_LIKE = re.compile(r"\*{3}|^(?:sk-|AIza).{6}")
# A run of this many characters from a secret gives a word away, as do the secret's last four.
_RUN = 6


def classify(rejection: Rejection) -> Fault:
    if rejection.says(_TOKEN_RATE):
        return Fault.RATE_LIMIT
    if rejection.says(OTHER_API):
        return Fault.SETUP
    for fault, pattern in _BY_WORDS.items():
        if rejection.says(pattern):
            return fault
    if rejection.status >= 500 or (rejection.status == 200 and not rejection.says("invalid_req")):
        return Fault.UNAVAILABLE
    return _BY_STATUS.get(rejection.status, Fault.SETUP)


def diagnose(endpoint: Endpoint, rejection: Rejection) -> ModelError:
    fault = classify(rejection)
    lasting = fault is Fault.RATE_LIMIT and rejection.says(_LASTING_QUOTA)
    most = rejection.tokens_a_minute
    retryable = fault in (Fault.RATE_LIMIT, Fault.UNAVAILABLE) and not (lasting or most)
    if most:
        cause = f"the request is larger than the account's rate limit of {most:,} tokens a minute"
        remedy = f"Shorten the message, lower --history, raise that limit, or {_ANOTHER}"
    elif rejection.says(OTHER_API):
        cause = "it is served only through the Responses API or another that Tertulia does not use"
        remedy = "Choose a model that takes Chat Completions, with --model"
    elif lasting:
        cause = "the quota is used up for today, or the plan has none for this model"
        remedy = f"Try tomorrow, raise the quota, or {_ANOTHER}"
    else:
        cause, remedy = _explain(fault, endpoint, rejection)
    return ModelError(
        fault,
        _message(endpoint, cause, rejection.message, remedy),
        retryable=retryable,
        wait=rejection.wait if retryable else None,
        window=rejection.window if fault is Fault.OVERFLOW else most,
    )


def unreachable(endpoint: Endpoint, reason: str) -> ModelError:
    if endpoint.vendor == "ollama":
        remedy = f"Start it with `ollama serve`, or check {_address(endpoint)}"
    elif endpoint.official:
        remedy = "Check your network and proxy settings, then try again"
    else:
        remedy = f"Check that the server is running, and check {_address(endpoint)}"
    message = _message(endpoint, f"could not reach {endpoint.url}", reason, remedy)
    return ModelError(Fault.UNAVAILABLE, message, retryable=True)


def unusable_network(endpoint: Endpoint, reason: str) -> ModelError:
    cause = "an address or certificate setting cannot be used"
    remedy = f"Check {_address(endpoint)}, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
    return ModelError(Fault.SETUP, _message(endpoint, cause, reason, remedy))


def overdue(endpoint: Endpoint) -> ModelError:
    """The error for a timeout. It is not retried, as that would double the wait."""
    cause = f"{_server(endpoint)} did not finish within {endpoint.deadline:g} seconds"
    remedy = f"Try again, allow more seconds in {CALL_VARIABLE}, or {_ANOTHER}"
    return ModelError(Fault.OVERDUE, _message(endpoint, cause, "", remedy))


def cut(endpoint: Endpoint) -> ModelError:
    cause = "the reply broke off before the model had finished"
    remedy = f"Try again, or {_ANOTHER}"
    return ModelError(Fault.CUT, _message(endpoint, cause, "", remedy), retryable=True)


def garbled(endpoint: Endpoint, detail: str) -> ModelError:
    cause = f"the answer from {endpoint.url} is not a model's reply"
    remedy = f"Check {_address(endpoint)}, then run `tertulia models check {endpoint.spec}`"
    return ModelError(Fault.SETUP, _message(endpoint, cause, detail, remedy))


def _explain(fault: Fault, endpoint: Endpoint, rejection: Rejection) -> tuple[str, str]:
    server, spec = _server(endpoint), endpoint.spec
    match fault:
        case Fault.BAD_KEY:
            return _explain_key(endpoint, rejection)
        case Fault.NO_CREDIT:
            left = "too little credit for a reply" if rejection.affordable else "no credit left"
            return (
                f"the account with {server} has {left}",
                f"Add credit or raise its spending limit, or {_ANOTHER}",
            )
        case Fault.UNKNOWN_MODEL:
            return f"{server} has no such model, or has retired it", _find_model(endpoint)
        case Fault.RATE_LIMIT:
            pause = f"{math.ceil(rejection.wait)} s" if rejection.wait else "a minute"
            return f"{server} reports a rate limit", f"Wait {pause} and try again, or {_ANOTHER}"
        case Fault.OVERFLOW:
            return (
                "the prompt is too long for the model's context window",
                "Shorten the message, lower --history, or state the window with "
                f"`tertulia models set {spec} --window {rejection.window or 'N'}`",
            )
        case Fault.REFUSED:
            return (
                "the model or its content filter refused to answer",
                f"Reword the message, or {_ANOTHER}",
            )
        case Fault.UNAVAILABLE:
            status = "" if rejection.status == 200 else f" with HTTP {rejection.status}"
            return f"{server} is unavailable: it failed{status}", f"Try again soon, or {_ANOTHER}"
        case _:
            return (
                f"{server} did not accept the request, with HTTP {rejection.status}",
                f"Check {_address(endpoint)} and the options given to `tertulia models set`, "
                f"or {_ANOTHER}",
            )


def _explain_key(endpoint: Endpoint, rejection: Rejection) -> tuple[str, str]:
    server, variable = _server(endpoint), endpoint.key_variable
    if endpoint.has_saved_key:
        return f"{server} rejected the API key", "Enter a valid one in the web app's settings"
    if variable and rejection.status == 403:
        return (
            f"{server} denies access to the key in {variable}",
            f"Use a key that is allowed this model, or {_ANOTHER}",
        )
    if variable:
        return f"{server} rejected the API key", f"Set {variable} to a valid key"
    cause = f"{server} wants an API key"
    if endpoint.provider.key_variables:
        return cause, f"Set {endpoint.provider.key_variables[0]}"
    if endpoint.vendor == "ollama":
        return cause, "Run `ollama signin`, or define it as a server with a key variable"
    return cause, "Name the variable that holds the key in this server's settings"


def _find_model(endpoint: Endpoint) -> str:
    switch = "choose a current one with --model or `tertulia models use SPEC`"
    if endpoint.vendor == "ollama":
        return f"Run `ollama pull {endpoint.spec.partition(':')[2]}`, or {switch}"
    if endpoint.official:
        return f"Check the name, or {switch}"
    # A wrong path gives the same 404.
    return f"Check the name and {_address(endpoint)}, or {switch}"


def _server(endpoint: Endpoint) -> str:
    return endpoint.provider.title if endpoint.official else f"the server at {endpoint.url}"


def _address(endpoint: Endpoint) -> str:
    return endpoint.url_variable or "the server's address"


def _message(endpoint: Endpoint, cause: str, words: str, remedy: str) -> str:
    quoted = _excerpt(words, endpoint.secrets)
    aside = f' ("{quoted}")' if quoted else ""
    return f"{endpoint.spec}: {cause}{aside}. {remedy}."


def _excerpt(text: str, secrets: tuple[str, ...]) -> str:
    """A server's own words, made safe to show and to log."""
    text = re.sub(r"(?s)<(style|script)\b.*?</\1>|</?[a-zA-Z!][^<>]*>", " ", text[:8_000])
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    for secret in secrets:
        # A placeholder key such as "x" must not blot out letters of other words.
        edge = "" if len(secret) >= _RUN else "[A-Za-z0-9]"
        whole = f"(?<!{edge}){re.escape(secret)}(?!{edge})" if edge else re.escape(secret)
        text = re.sub(whole, _HIDDEN, text)
    long_secrets = [secret for secret in secrets if len(secret) >= _RUN]
    pieces = {s[at : at + _RUN] for s in long_secrets for at in range(len(s) - _RUN + 1)}
    endings = tuple(secret[-4:] for secret in long_secrets)

    def screen(match: re.Match[str]) -> str:
        word = match[0]
        leaks = word.endswith(endings) or any(piece in word for piece in pieces)
        return _HIDDEN if leaks or _KEY_LIKE.search(word) else word

    text = _WORD.sub(screen, text)
    return text if len(text) <= _EXCERPT_CHARACTERS else text[:_EXCERPT_CHARACTERS].rstrip() + "…"
