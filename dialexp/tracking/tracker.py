"""Writes runs to one MLflow experiment."""

import json
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dialexp.errors import DialexpError, explained, without_credentials
from dialexp.io.mlflow_store import REMOTE, Store, mlflow_settings
from dialexp.masking.contacts import without_contacts
from dialexp.tracking.artifacts import artifacts
from dialexp.tracking.entries import FOLDER, PARENT, Entry
from dialexp.tracking.local_store import lock, new_artifact_folder, open_client

RUN_LIST = "{}/#/experiments/{}/runs?workflowType=machine_learning"
COLOUR = "mlflow.runColor"
COLOURS = ("#3563d8", "#d9822b", "#12805c", "#c8402f", "#8e4ec6", "#0e8fa3", "#8a6d3b", "#c2569b", "#6b8e23", "#5a6575")


class Tracker:
    def __init__(self, uri: str | None, experiment: str) -> None:
        self.uri, self.store, self.experiment = uri, Store.at(uri), experiment

    @cached_property
    def opened(self) -> tuple[Any, str]:
        """The client, and the experiment's id."""
        self.store.check_reachable()
        with self._talking(), lock(self.store):
            client = open_client(self.store)
            return client, self._experiment_id(client)

    def log(self, entry: Entry) -> str:
        """Returns how to find the run."""
        self.finish(self.start(entry), entry)
        return self.directions(entry)

    def start(self, entry: Entry) -> str:
        client, experiment = self.opened
        with self._talking(), lock(self.store):
            tags = {PARENT: entry.tags[PARENT]} if PARENT in entry.tags else {}
            tags[COLOUR] = _next_colour(client, experiment)
            run = client.create_run(experiment, _milliseconds(entry.started), tags, _public(entry.name)[:250])
            return str(run.info.run_id)

    def holds(self, folder: str) -> bool:
        """Whether a finished run came from this folder."""
        (client, experiment), folder = self.opened, _public(folder)
        with self._talking():
            pattern = re.sub(r"[^\w/.-]", "_", folder, flags=re.ASCII)
            runs = client.search_runs([experiment], f"tags.`{FOLDER}` LIKE '{pattern}' AND status = 'FINISHED'")
            return any(run.data.tags[FOLDER] == folder for run in runs)

    def finish(self, run: str, entry: Entry) -> None:
        """The status comes last, so a run that is cut short never reads as finished."""
        client, _ = self.opened
        for child in entry.children:
            self.log(replace(child, tags=child.tags | {PARENT: run}))
        with self._talking():
            from mlflow.entities import Metric, Param, RunTag

            now = int(time.time() * 1000)
            tables = [{"path": f"tables/{name}.json", "type": "table"} for name in entry.tables]
            # These come from the command line or from an error, and not from a result that was masked.
            raw = {key: _public(value) for key, value in entry.tags.items() if key in ("error", FOLDER)}
            tags = (
                entry.tags
                | raw
                | {"mlflow.runName": _public(entry.name)[:250], "mlflow.loggedArtifacts": json.dumps(tables)}
            )
            # The client itself splits a batch that is over the server's limits.
            client.log_batch(
                run,
                metrics=[
                    Metric(key, float(value), now, int(step)) for key, value, step in entry.metrics if value is not None
                ],
                params=[Param(key, value) for key, value in entry.params.items()],
                tags=[RunTag(key, value[:5000]) for key, value in tags.items()],
            )
            if entry.dataset:
                _log_dataset(client, run, *entry.dataset)
            # Not `log_table`, which rounds small p-values to 0.
            for name, table in entry.tables.items():
                client.log_text(run, json.dumps(table), f"tables/{name}.json")
            if entry.folder:
                is_local = self.store.database and not REMOTE.match(client.get_run(run).info.artifact_uri)
                with artifacts(
                    Path(entry.folder), entry.report, whole=bool(is_local or entry.with_transcripts)
                ) as files:
                    for file in files:
                        client.log_artifact(run, str(file))
            client.set_terminated(run, entry.status, _milliseconds(entry.ended))

    def directions(self, entry: Entry) -> str:
        name = _public(entry.name)
        if self.store.uri.startswith("http"):
            sent = (
                "with transcripts"
                if entry.with_transcripts
                else "without transcripts (tracking.upload_explorer=true sends them)"
            )
            return f"'{name}', {sent}, at {RUN_LIST.format(self.store.uri.rstrip('/'), self.opened[1])}"
        options = [f"tracking.uri={self.uri}"] if self.uri else []
        if self.experiment != "dialexp":
            options.append(f"tracking.experiment={self.experiment}")
        return f"'{name}' in {self.store.uri}; browse with: {shlex.join(['dialexp', 'ui', *options])}"

    @staticmethod
    def later(error: Exception, folder: object) -> DialexpError:
        """The error for a run that is on disk but not in MLflow."""
        command = shlex.join(["dialexp", "log", str(folder)])
        return DialexpError(f"{explained(error)} The results are on disk; log them later with: {command}")

    def _experiment_id(self, client: Any) -> str:
        from mlflow.exceptions import MlflowException

        found = client.get_experiment_by_name(self.experiment)
        if found and found.lifecycle_stage == "active":
            return str(found.experiment_id)
        if found and self.store.database is None:
            raise DialexpError(
                f"The experiment '{self.experiment}' was deleted. Restore it, or change tracking.experiment."
            )
        if found:
            # A deleted experiment keeps its name. It stays deleted, and restorable, under another.
            client.restore_experiment(found.experiment_id)
            client.rename_experiment(found.experiment_id, f"{self.experiment} (deleted, {found.experiment_id})")
            client.delete_experiment(found.experiment_id)
        try:
            kind = {"mlflow.experimentKind": "custom_model_development"}
            return str(client.create_experiment(self.experiment, new_artifact_folder(self.store), kind))
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
            return self._experiment_id(client)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            with mlflow_settings():
                yield
        except DialexpError:
            raise
        except Exception as error:
            raise DialexpError(f"MLflow at {self.store.uri} failed: {explained(error).rstrip('.')}.") from error


def _next_colour(client: Any, experiment: str) -> str:
    """The one that was used longest ago. MLflow's own choice is by lot, and often gives two runs the same."""
    used = [run.data.tags.get(COLOUR) for run in client.search_runs([experiment], max_results=len(COLOURS))]
    return max(COLOURS, key=lambda colour: [*used, colour].index(colour))


def _public(text: str) -> str:
    return without_contacts(without_credentials(text))


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else int(1000 * seconds)


def _log_dataset(client: Any, run: str, name: str, digest: str) -> None:
    from mlflow.entities import Dataset, DatasetInput
    from mlflow.exceptions import MlflowException

    inputs = [DatasetInput(Dataset(name, digest, source_type="code", source='{"tags": {}}'))]
    try:
        client.log_inputs(run, inputs)
    except MlflowException:
        # Of runs that bring a new dataset at the same moment, MLflow refuses all but one. Now it is there.
        client.log_inputs(run, inputs)
