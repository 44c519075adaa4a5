"""Which spans make one conversation. Two versions may use the same ids."""

from dataclasses import dataclass, field
from typing import Any

from dialexp.readers.spans.conventions import is_known
from dialexp.readers.spans.logged import LoggedSpan, in_order

VERSION = "service.version"


@dataclass
class Group:
    """Spans with one conversation id, in order of time: at first those of one trace."""

    name: str
    file: str
    spans: list[LoggedSpan] = field(default_factory=list)
    version: Any = None

    @property
    def agent(self) -> dict[str, Any]:
        """The resource that called the model. A gateway in front of it has a version of its own."""
        return next((span.resource for span in self.spans if is_known(span)), {})

    def stated(self, system: str) -> Any:
        values = (fields[system] for span in self.spans if system in (fields := span.resource | span.attributes))
        return next(values, self.agent.get(VERSION) if system == "system" else None)


def by_trace(spans: list[LoggedSpan], keys: list[str]) -> list[Group]:
    """`keys` are the attributes that may name a conversation."""
    of_trace = {(span.file, span.trace): name for span in reversed(spans) if (name := span.first(*keys)) is not None}
    groups: dict[tuple[str, str, str], Group] = {}
    for span in spans:
        named = (own for above in [span, *span.ancestors()] if (own := above.first(*keys)) is not None)
        name = str(next(named, of_trace.get((span.file, span.trace), span.trace)))
        groups.setdefault((span.file, span.trace, name), Group(name, span.file)).spans.append(span)
    return list(groups.values())


def share_most_ids(traces: list[Group]) -> bool:
    """Whether the files hold the same ids, as those of two versions that ran the same tasks do."""
    names = [{trace.name for trace in traces if trace.file == file} for file in {trace.file for trace in traces}]
    return len(names) > 1 and len(set.intersection(*names)) > min(map(len, names)) / 2


def conversations(traces: list[Group]) -> list[Group]:
    """Traces without a version, such as a later evaluation, come last and join what is there."""
    found: dict[str, list[Group]] = {}
    for trace in sorted(traces, key=lambda trace: trace.version is None):
        alike = found.setdefault(trace.name, [])
        if (home := _home(trace, alike)) is None:
            alike.append(trace)
        else:
            home.spans = in_order(home.spans + trace.spans)
    return [group for alike in found.values() for group in alike]


def _home(trace: Group, alike: list[Group]) -> Group | None:
    version = trace.spans[0].resource.get(VERSION) if trace.version is None else trace.version
    near = [group for group in alike if group.file == trace.file]
    if trace.version is None:
        others = near + alike
    else:  # the version of another service in the same file is not the agent's
        others = [group for group in near if group.agent.get("service.name") != trace.agent.get("service.name")]
    return next(iter([group for group in alike if group.version == version] + others), None)
