"""Reads and edits the elements of an Office file, whichever namespace they are in."""

from lxml.etree import _Element as Element

from tertulia.material.documents.marks import marked

OFF = ("0", "false", "off")


def mark_run(run: Element, mark: str) -> None:
    for text in run.iterchildren("{*}t"):
        text.text = marked(text.text or "", mark)


def remove(element: Element | None) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


def tag_of(element: Element) -> str:
    """An element's tag without its namespace, which differs in Office's strict format."""
    return str(element.tag).rpartition("}")[2]


def value_of(element: Element | None, name: str = "val") -> str | None:
    attributes = [] if element is None else element.items()
    return next((value for key, value in attributes if key.endswith(f"}}{name}")), None)
