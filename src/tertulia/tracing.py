"""OpenTelemetry spans, by the GenAI conventions. Nothing is loaded until tracing is set up."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache

Attributes = Mapping[str, str | int | float]
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def captures_content() -> bool:
    asked = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return asked.lower() in ("true", "span_only", "span_and_event")


@contextmanager
def span(
    operation: str, subject: str, attributes: Attributes
) -> Iterator[Callable[[Attributes], None]]:
    """Opens a span, and yields a function that adds attributes. An error's text is left out."""
    if "opentelemetry.trace" not in sys.modules:
        yield lambda more: None
        return
    from opentelemetry import trace

    with trace.get_tracer("tertulia").start_as_current_span(
        f"{operation} {subject}",
        kind=trace.SpanKind.CLIENT if operation == "chat" else trace.SpanKind.INTERNAL,
        attributes={"gen_ai.operation.name": operation, **attributes},
        record_exception=False,
        set_status_on_exception=False,
    ) as current:

        def add(more: Attributes) -> None:
            current.set_attributes(more)
            if "error.type" in more:
                current.set_status(trace.StatusCode.ERROR)

        try:
            yield add
        except Exception as error:
            add({"error.type": str(getattr(error, "fault", type(error).__name__))})
            raise


def export_if_configured() -> None:
    """Sets up export for the command. A program that uses the library sets up its own."""
    if any(map(os.environ.get, _ENDPOINTS)) and os.environ.get("OTEL_TRACES_EXPORTER") != "none":
        _export()


@cache
def _export() -> None:
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        print("To send traces, run pip install '.[otel]' in Tertulia's folder.", file=sys.stderr)
        return
    service = os.environ.get("OTEL_SERVICE_NAME") or "tertulia"
    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
