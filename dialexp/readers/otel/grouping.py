"""Which spans make one conversation. Two versions may use the same ids."""

from dataclasses import dataclass, field
from typing import Any

from dialexp.readers.otel.spans import Span, in_order

VERSION = "service.version"


@dataclass
class Group:
    """Spans with one conversation id, in order of time: at first those of one trace."""

    name: str
    file: str
    spans: list[Span] = field(default_factory=list)
    version: Any = None

    @property
    def agent(self) -> dict[str, Any]:
        """The resource that called the model. A gateway in front of it has a version of its own."""
        return next((span.resource for span in self.spans if span.is_genai), {})

    def stated(self, system: str) -> Any:
        values = (own[system] for span in self.spans if system in (own := span.resource | span.attributes))
        return next(values, self.agent.get(VERSION) if system == "system" else None)


def by_trace(spans: list[Span], key: str) -> list[Group]:
    of_trace = {(s.file, s.trace): s.attributes[key] for s in reversed(spans) if key in s.attributes}
    groups: dict[tuple[str, str, str], Group] = {}
    for span in spans:
        named = (own.attributes[key] for own in [span, *span.ancestors()] if key in own.attributes)
        name = str(next(named, of_trace.get((span.file, span.trace), span.trace)))
        groups.setdefault((span.file, span.trace, name), Group(name, span.file)).spans.append(span)
    return list(groups.values())


def share_most_ids(traces: list[Group]) -> bool:
    """As the files of two versions that ran the same tasks do, and rotated files do not."""
    names = [{own.name for own in traces if own.file == file} for file in {own.file for own in traces}]
    return len(names) > 1 and len(set.intersection(*names)) > min(map(len, names)) / 2


def conversations(traces: list[Group]) -> list[Group]:
    """Traces without a version, such as a later evaluation, come last and join what is there."""
    found: dict[str, list[Group]] = {}
    for trace in sorted(traces, key=lambda own: own.version is None):
        alike = found.setdefault(trace.name, [])
        if (home := _home(trace, alike)) is None:
            alike.append(trace)
        else:
            home.spans = in_order(home.spans + trace.spans)
    return [own for alike in found.values() for own in alike]


def _home(trace: Group, alike: list[Group]) -> Group | None:
    version = trace.spans[0].resource.get(VERSION) if trace.version is None else trace.version
    near = [own for own in alike if own.file == trace.file]
    if trace.version is None:
        others = near + alike
    else:  # the version of another service in the same file is not the agent's
        others = [own for own in near if own.agent.get("service.name") != trace.agent.get("service.name")]
    return next(iter([own for own in alike if own.version == version] + others), None)
