"""A history's job."""

from omegaconf import DictConfig

from dialexp.dataset import guessing
from dialexp.dataset.base import Dataset
from dialexp.dataset.file_dataset import FileDataset
from dialexp.errors import DialexpError
from dialexp.history.history import History
from dialexp.io.folder import RunFolder
from dialexp.model.corpus import Corpus
from dialexp.progress import step
from dialexp.readers import auto
from dialexp.report import cause_sentences
from dialexp.report.files import write_files
from dialexp.result import Result
from dialexp.runner.command import own_options
from dialexp.runner.hydra_internals import current_job
from dialexp.runner.job import begin, naming_the_reader, privacy_step
from dialexp.runner.parts import build, build_comparison
from dialexp.settings import DatasetSettings, HistorySettings


def run_history(config: DictConfig, program: list[str]) -> Result:
    run, folder = begin(config, program)
    with step("Reading the logs"):
        dataset = build(config.dataset, "dataset")
        corpus = _corpus(dataset)
    roles = dataset if isinstance(dataset, DatasetSettings) else DatasetSettings()
    history = History(
        corpus, build_comparison(config, run["choices"]["selector"]), roles, HistorySettings(**run["config"])
    )
    content, found = history.run()
    content["notes"] += own_options(current_job())
    private = privacy_step(
        run, [*found.spoken, *(f for compared in found.comparisons.values() for f in compared.spoken)]
    )
    results = {name: private(Result.of(compared, run, folder / name)) for name, compared in found.comparisons.items()}
    RunFolder(folder).write({}, children=results)
    for result in results.values():
        write_files(result)
    for change in content["changes"]:
        if result := results.get(change.comparison):  # type: ignore[assignment]
            gap = next(
                gap
                for gap, whole in zip(result["gaps"], found.comparisons[change.comparison].gaps, strict=True)
                if whole.outcome == change.outcome
            )
            change.causes = list(map(cause_sentences.moved, cause_sentences.named_in_answer(result, gap)))
    return private(Result(content | {"run": run}, folder))


def _corpus(dataset: object) -> Corpus:
    if isinstance(dataset, FileDataset):
        with naming_the_reader(dataset):
            logs = dataset.read().noting(auto.doubts(dataset))
            if dataset.GUESSES and dataset.outcome is None:
                dataset.outcome, notices = guessing.guess_outcome(logs)
                logs = logs.noting(notices)
            return dataset.corpus(logs)
    if isinstance(dataset, Dataset | Corpus):
        return dataset.corpus() if isinstance(dataset, Dataset) else dataset
    raise DialexpError(
        f"dataset gave a {type(dataset).__name__}, from which no history can be made. Use a built-in format."
    )
