"""MLflow's own traces: a trace is a turn, a session is a dialogue, and feedback is the outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dialexp.errors import DialexpError, explained, suggestion
from dialexp.io.json_records import scalars
from dialexp.io.mlflow_schema import unchanged
from dialexp.io.mlflow_store import Store, mlflow_settings
from dialexp.io.names import find, first_of
from dialexp.io.options import MISSHAPEN
from dialexp.readers import endings
from dialexp.readers.chat.gathering import LoggedDialogue, gather
from dialexp.readers.exported import LONGEST_FIELD
from dialexp.readers.files import Format, LogFiles
from dialexp.readers.logs import Logs
from dialexp.readers.spans.mlflow_spans import tree_of
from dialexp.readers.spans.replay import replay
from dialexp.readers.spans.tree import Span
from dialexp.settings import TracesSettings, as_list

PAGE = 100
MODEL = "mlflow.modelId"  # of the logged model that was active
SESSION = "mlflow.trace.session"


@dataclass
class Session:
    index: dict[str, Any]
    fields: dict[str, Any] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    judged: dict[str, int] = field(default_factory=dict)  # when each feedback was given


def _parse(files: LogFiles[TracesSettings]) -> Logs:
    broken, versions = [], dict[tuple[str, str], str | None]()
    sessions: dict[tuple[str, str], Session] = {}
    for origin, trace in _traces(files.settings):
        info = trace.info
        labels = info.trace_metadata | info.tags
        name = labels.get(files.settings.id or SESSION) or info.trace_id
        # Two versions may use the same ids.
        version = labels.get(
            find(files.settings.system or "system", labels) or first_of(["version", "release", MODEL], labels)
        )
        if (known := versions.setdefault((origin, name), version) or version) != (version or known):
            name = f"{name} ({version})"
        index = {"id": name, "place": f"trace {info.trace_id}", "file": origin, "time": info.request_time}
        session = sessions.setdefault((origin, name), Session(index))
        session.fields = {key: value for key, value in labels.items() if len(value) < LONGEST_FIELD} | session.fields
        try:
            session.spans += tree_of(info, trace.data.spans)
            errors = [span.status.description for span in trace.data.spans if span.status.status_code == "ERROR"]
            error = next(filter(None, errors), None)
            session.index |= endings.crashed(error) if info.state == "ERROR" else endings.FINISHED
        except MISSHAPEN as error:
            broken.append(files.options.broken(index["place"], error))
        # Unlike `info.assessments`, this leaves out feedback that was overridden.
        for feedback in trace.search_assessments(type="feedback"):
            if feedback.value is not None and feedback.create_time_ms >= session.judged.get(feedback.name, 0):
                session.fields |= (scores := scalars({feedback.name: feedback.value}))
                session.judged |= dict.fromkeys([feedback.name, *scores], feedback.create_time_ms)
    if not sessions:
        raise DialexpError("That MLflow experiment has no traces. Check dataset.path and dataset.experiment.")
    logs = gather(LoggedDialogue(session.index, session.fields, replay(session.spans)) for session in sessions.values())
    judged = {name: None for session in sessions.values() for name in session.judged if name in logs.fields}
    logs = replace(logs, score_fields=tuple(judged), version_fields=(MODEL,))
    started = pd.to_datetime(logs.index["time"], unit="ms", utc=True)
    return logs.indexed(time=files.calendar.read(started)).noting(broken)


def _traces(settings: TracesSettings) -> Iterator[tuple[str, Any]]:
    """In order of time, each with the name of its experiment, or of its store if there are several."""
    paths = [str(path) for path in as_list(settings.path)]
    for path in paths:
        store = Store.at(path, "dataset.path")
        if store.database and not store.database.is_file():
            raise DialexpError(
                f"dataset.path: there is no MLflow store at {store.database}. Give its folder, file or URI."
            )
        try:
            with mlflow_settings(), unchanged(store, "dataset.path") as uri:
                from mlflow import MlflowClient

                client = MlflowClient(uri)
                for name, number in _experiments(settings, client).items():
                    yield from ((path if len(paths) > 1 else name, trace) for trace in _in_order(client, number))
        except DialexpError:
            raise
        except Exception as error:
            raise DialexpError(f"MLflow at {store.uri} failed: {explained(error)} Check dataset.path.") from error


def _experiments(settings: TracesSettings, client: Any) -> dict[str, str]:
    numbers = {
        experiment.name: experiment.experiment_id for experiment in client.search_experiments(max_results=50_000)
    }
    names = [str(name) for name in as_list(settings.experiment)]
    for name in names:
        if name not in numbers:
            raise DialexpError(f"dataset.experiment: there is no experiment '{name}'. {suggestion(name, numbers)}")
    if not names:
        names = [n for n in numbers if client.search_traces(locations=[numbers[n]], max_results=1, include_spans=False)]
        if len(names) > 1:
            raise DialexpError(f"Several experiments have traces; set dataset.experiment. {suggestion('', names)}")
    return {name: numbers[name] for name in names}


def _in_order(client: Any, experiment: str) -> Iterator[Any]:
    """A page with spans is out of order if they are stored in two ways, and lacks a trace whose spans are gone."""
    token = None
    while True:
        asked = {"locations": [experiment], "order_by": ["timestamp_ms ASC"], "max_results": PAGE, "page_token": token}
        listed = client.search_traces(**asked, include_spans=False)
        whole = {trace.info.trace_id: trace for trace in client.search_traces(**asked)}
        yield from (whole.get(trace.info.trace_id, trace) for trace in listed)
        if not (token := listed.token):
            return


FORMAT = Format("mlflow_traces", _parse)
