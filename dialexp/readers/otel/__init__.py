"""OpenTelemetry's GenAI spans."""

from dialexp.readers.otel.reader import Otel

__all__ = ["Otel"]
