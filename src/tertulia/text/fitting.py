"""Fits text into a number of tokens. Every prompt is bounded with these three."""

from collections.abc import Iterable, Sequence

from tertulia.text.length import estimate_tokens


def clipped(text: str, most_tokens: int) -> tuple[str, int]:
    """The text with enough of its middle left out to fit, and how many characters that was."""
    fitted, kept = text, len(text)
    while kept and (tokens := estimate_tokens(fitted)) > most_tokens:
        kept = max(0, int(kept * most_tokens / tokens * 0.97))
        head, tail = text[: kept - kept // 3], text[len(text) - kept // 3 :]
        fitted = f"{head}\n[… {len(text) - kept:,} characters left out …]\n{tail}"
    return fitted, len(text) - kept


def fit_all(texts: Sequence[str], tokens: int) -> list[str]:
    """Every text, each clipped to an equal share. Short ones leave their space to the long."""
    fitted = list(texts)
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at]))):
        fitted[at] = clipped(texts[at], tokens // (len(texts) - done))[0]
        tokens -= estimate_tokens(fitted[at])
    return fitted


def fit_first(texts: Iterable[str], tokens: int) -> list[str]:
    """As many whole texts from the start as there is space for."""
    kept = []
    for text in texts:
        # Long words make few tokens by our estimate, but many for some tokenizers.
        if (tokens := tokens - max(estimate_tokens(text), len(text) // 4 + 1)) < 0:
            break
        kept.append(text)
    return kept
