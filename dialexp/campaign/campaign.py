"""One step of a campaign, from its files to its result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dialexp.arrays import Bools, Floats
from dialexp.campaign import participants as people
from dialexp.campaign.assessment import assess, capacities_from
from dialexp.campaign.chain import chain, keep_wrong_items, wrong_items
from dialexp.campaign.coherence import check_coherence
from dialexp.campaign.handouts import publication, release
from dialexp.campaign.impact import impact
from dialexp.campaign.inputs import checksum
from dialexp.campaign.items import Items
from dialexp.campaign.measure import Measure
from dialexp.campaign.phases import fingerprint
from dialexp.campaign.scoring import PartScores, Scoreboard, beaten_everywhere
from dialexp.campaign.tasks.base import ControlTask
from dialexp.campaign.tasks.dialogue import Dialogue
from dialexp.campaign.tasks.judgements import JudgedTask
from dialexp.campaign.usage import usage
from dialexp.comparison import Comparison
from dialexp.errors import DialexpError, listing
from dialexp.io.dates import Calendar
from dialexp.io.names import needed
from dialexp.io.paths import expand
from dialexp.model.notices import Notice, note, quotes_in, skip_counts, texts, warning
from dialexp.progress import step
from dialexp.results.campaign import (
    Baseline,
    CampaignData,
    CampaignResult,
    Chain,
    Checksums,
    KeyRow,
    LanguageRule,
    MeasureFacts,
    Participant,
    Published,
    Released,
    Scored,
    Validated,
    Vote,
)
from dialexp.results.comparison import Compared
from dialexp.results.standings import ExplainedPair, Pair
from dialexp.results.stored import StoredResult
from dialexp.settings import CampaignSettings, as_list
from dialexp.standings.reference import against_reference

MAX_GROUPS = 50  # in a breakdown


@dataclass
class Campaign:
    task: ControlTask
    settings: CampaignSettings
    folder: Path
    comparison: Comparison | None = None  # explains how dialogue systems differ
    scoring: str = "{}"  # the settings that a publication carries
    notices: list[Notice] = field(default_factory=list)  # as its steps return them
    participants: list[Participant] = field(default_factory=list)
    absent: dict[str, Bools] = field(default_factory=dict)  # by participant, the items of languages it did not enter
    comparisons: dict[str, Compared] = field(default_factory=dict)  # each system against the reference, by page

    def run(self) -> CampaignResult:
        """Carry out the step that the settings name."""
        task, settings = self.task, self.settings
        earlier = StoredResult.load(settings.earlier) if settings.earlier else None
        users = StoredResult.load(settings.usage) if settings.usage else None
        self.upstream = StoredResult.load(settings.upstream) if settings.upstream else None
        with step("Reading the key"):
            self.items = items = Items.of(task, settings)
        self.notices += items.notices
        self.entrants = [] if settings.step == "release" else task.entrants(items.key)
        self.aliases = people.Aliases(
            self.entrants, [str(name) for name in as_list(settings.anonymous)] if self.entrants else []
        )
        steps = {"release": self._release, "validate": self._validate, "score": self._score, "publish": self._publish}
        with threadpool_limits(1):
            result = steps[settings.step]()
        if earlier and isinstance(result, Scored):
            result.impact = impact(result, earlier.record, self.aliases.names)
        if users and isinstance(result, Scored):
            result.usage = usage(result, users, settings.usable)
        return result

    def _common(self, **more: Any) -> dict[str, Any]:
        """The fields that every step's result has, once its work is done."""
        task, items, settings, public = self.task, self.items, self.settings, self.aliases.within
        of_key = task.digest(items.key) if task.has_key() else None
        participants = sorted(self.participants, key=lambda participant: participant.name)
        remarks = [line for participant in participants for line in people.remark_on(participant)]
        # Results get published, so they tell nothing of the items that later phases need.
        agreement, adjudicated, shown = items.key.agreement, items.key.adjudicated, set(items.scored)
        key = (
            [KeyRow(id=item, label=adjudicated[item]) for item in items.scored if item in adjudicated]
            if agreement and adjudicated
            else None
        )
        common = CampaignResult(
            data=CampaignData(
                simulated=items.key.simulated,
                fingerprint=items.fingerprint(of_key or ""),
                items=len(items.scored),
                item=task.item_name(),
                phases={phase: len(members) for phase, members in items.phases.items()},
                split=fingerprint(items.phases) if items.phases else None,
                skipped={public(reason): count for reason, count in skip_counts(self.notices).items()},
            ),
            task=type(task).__name__.lower(),
            step=settings.step,
            phase=settings.phase,
            alpha=settings.alpha,
            participants=participants,
            checksums=Checksums(key=of_key, items=checksum(expand(task.items, "task.items")) if task.items else None),
            agreement=agreement
            and replace(agreement, disputed=[row for row in agreement.disputed if row.item in shown]),
            key=key,
            warnings=remarks + list(map(public, texts(self.notices, "warning"))),
            notes=list(map(public, texts(self.notices, "note"))),
            quotes=list(map(public, quotes_in(self.notices))),
        )
        return vars(common) | more

    def _release(self) -> CampaignResult:
        handed_out, private, notices = release(self.task, self.items, self.settings, self.folder)
        self.notices += notices
        return Released(release=handed_out, private=private, **self._common())

    def _validate(self) -> CampaignResult:
        list(self._responses())
        if not self.items.scored:
            said = "Whether every item is answered was not checked. Add the phase's list of items: task.items=FILE."
            self.notices.append(warning("completeness_unchecked", said))
        return Validated(completeness_checked=bool(self.items.scored), **self._common())

    def _publish(self) -> CampaignResult:
        """The participants' vote covers all items that they answered, so it annotates those without a key too."""
        ballots = [self.task.ballot(responses) for _, responses in self._responses()] if self.entrants else []
        for participant in self.participants:
            participant.missing = 0  # they answered one phase of many
        votes = [row for row in self._vote(ballots) or [] if row.votes]
        files = publication(self.task, self.items, self.settings, votes, self.scoring, self.folder)
        return Published(publication=files, **self._common())

    def _vote(self, ballots: list[list[str | None] | None]) -> list[Vote] | None:
        cast = list(filter(None, ballots))
        return self.task.merge(self.items.scored, list(zip(*cast, strict=True))) if len(cast) > 1 else None

    def _responses(self) -> Iterator[tuple[str, list[Any]]]:
        """Each valid submission's responses to the scored items, one at a time to save memory."""
        settings, items = self.settings, self.items
        received = {str(name): moment for name, moment in (settings.received or {}).items()}
        if not self.entrants:
            raise DialexpError("There are no submissions. Add 'task.submissions=[FILE,FILE]', or a folder.")
        people.known_to(self.entrants, received, "received")
        known = dict.fromkeys(items.units.index.tolist()) | items.inputs.answers | items.key.answers
        for entrant in self.entrants:
            participant = Participant(
                name=self.aliases.of(entrant.name),
                anonymous=entrant.name in self.aliases.names,
                checksum=checksum([entrant.file, *entrant.more_files]) if entrant.file else None,
                late=people.is_late(entrant, settings.deadline, received, Calendar(settings.timezone, prefix="")),
            )
            self.participants.append(participant)
            answers, notices = people.validate(self.task, entrant, known, participant)
            self.notices += notices
            participant.errors = list(map(self.aliases.within, participant.errors))
            if answers is not None:
                participant.languages = items.languages_in(answers)
                # Who is judged on what is the organiser's choice.
                absent = items.outside([] if isinstance(self.task, JudgedTask) else participant.languages)
                self.absent |= {participant.name: absent} if absent.any() else {}
                participant.not_entered = items.languages_of(absent)
                participant.missing = sum(item not in answers for item in compress(items.scored, ~absent))
                yield participant.name, [answers.get(item, self.task.EMPTY) for item in items.scored]

    def _score(self) -> CampaignResult:
        task, settings, items, measures = self.task, self.settings, self.items, self.task.scoring()
        capacities_from(settings.capacities, measures, settings.marks)  # a mistake here should not wait for the scoring
        breakdowns = self._breakdowns()
        keys = [items.key.answers[item] for item in items.scored]
        statistics: dict[str, dict[str, Floats]] = {}
        ballots, by_part = [], PartScores(list(task.by_part(keys)), keys)
        with step("Scoring the submissions"):
            for name, responses in self._responses():
                statistics[name] = {key: measure.table(keys, responses) for key, measure in measures.items()}
                ballots.append(task.ballot(responses))
                by_part.add(name, responses)
        if not statistics:
            raise DialexpError(f"No submission is valid. {self.participants[0].errors[0]}")
        measures = self._defined(measures, statistics)
        chained = self._chain(measures, statistics, keys)

        description, responses = self._baseline(keys)
        baseline = (
            "trivial baseline" if "baseline" in (participant.name for participant in self.participants) else "baseline"
        )
        statistics[baseline] = {key: measure.table(keys, responses) for key, measure in measures.items()}
        by_part.add(baseline, responses)

        with step("Testing the differences"):
            board = Scoreboard(measures, statistics, items.groups, settings.alpha, self.absent)
            estimates, tests = board.scores(), board.tests()
            ranks = board.ranks(tests)
        self.notices += [
            warning(
                "other_items",
                f"{test.first} has the better {test.measure}, but on the items that both were judged on, "
                f"{test.second} is clearly better. Have both judged on the same items.",
            )
            for test in tests
            if test.p == 1 and board.is_reversed(test.measure, test.first, test.second)
        ]
        found = {(row.participant, row.measure): row.value for row in estimates}
        scores = {
            who: {key: found.get((who, key)) for key in measures}
            for who in dict.fromkeys([*ranks, *sorted(statistics)])
        }
        complete = {who: achieved for who, achieved in scores.items() if who not in self.absent}
        # Nobody loses marks on a measure that does not apply to them, unless the organiser asked for it.
        common = {
            name: measure
            for name, measure in measures.items()
            if all(score[name] is not None for score in complete.values())
        }
        capacities = capacities_from(
            settings.capacities, measures if settings.capacities else common or measures, settings.marks
        )
        with step("Checking the measures"):
            coherence = check_coherence(
                task, measures, keys, settings.coherence.tries, settings.coherence.low, settings.seed
            )
        return Scored(
            measures={name: _about(measure, keys) for name, measure in measures.items()},
            baseline=Baseline(name=baseline, description=description),
            estimates=estimates,
            tests=tests,
            ranks=ranks,
            beaten_by=beaten_everywhere(tests),
            capacities=capacities,
            assessment={who: assess(achieved, capacities, settings.summary) for who, achieved in complete.items()},
            breakdowns=[row for name, values in breakdowns.items() for row in board.breakdown(name, values)]
            + by_part.rows(items.groups, settings.alpha, self.absent),
            language_rules=self._language_rules(),
            coherence=coherence,
            per_item=board.per_item(list(map(self.aliases.within, items.scored))) if task.LISTS_ITEMS else None,
            vote=self._vote(ballots),
            explanations=self._explanations(),
            chain=chained,
            **self._common(scores=scores),
        )

    def _baseline(self, keys: list[Any]) -> tuple[str, list[Any]]:
        """Its description and responses. It learns from the training key, if there is one."""
        items, answers = self.items, self.items.key.answers
        known = [answers[item] for item in items.phases.get("training", []) if item in answers] or keys
        candidates = self.task.from_inputs(items.fields.loc[items.scored]) or self.task.trivial(
            known, keys, np.random.default_rng(self.settings.seed)
        )
        return next(iter(candidates.items()))

    def _chain(
        self, measures: dict[str, Measure], statistics: dict[str, dict[str, Floats]], keys: list[Any]
    ) -> Chain | None:
        """Keeps what a later stage needs of this one, and relates this one to the stage before."""
        task, (name, measure) = self.task, next(iter(measures.items()))
        ranked = {who: tables[name] for who, tables in statistics.items() if who not in self.absent}
        perfect = measure.table(keys, task.damaged(keys, task.DAMAGES[0], 0, np.random.default_rng(0)))
        items = list(map(self.aliases.within, self.items.scored))
        if task.LISTS_ITEMS:
            wrong = {who: wrong_items(measure, table, perfect) for who, table in ranked.items()}
            keep_wrong_items(pd.DataFrame(wrong, items), self.folder)
        if self.upstream is None:
            return None
        found = chain(self.upstream, items, ranked, perfect, (name, measure), self.aliases.names.values())
        if found.unmatched:
            said = f"Not found by name in the stage before, so not in the chain: {listing(found.unmatched, 6)}."
            self.notices.append(warning("not_upstream", said))
        if found.items < len(items):
            said = f"The chain is on the {found.items:,} of {len(items):,} items that both stages scored."
            self.notices.append(note("chain_items", said))
        return found

    def _defined(self, measures: dict[str, Measure], statistics: dict[str, dict[str, Floats]]) -> dict[str, Measure]:
        """Without those that nobody has a score on, such as cross-entropy, unless a capacity needs them."""
        needs = {declared.get("measure", name) for name, declared in (self.settings.capacities or {}).items()}
        defined = {
            name: measure
            for name, measure in measures.items()
            if name in needs
            or any(np.isfinite(measure.value(tables[name].sum(axis=0))) for tables in statistics.values())
        }
        if not defined:
            raise DialexpError("No measure is defined on these items. Check the key, and task.measures.")
        return defined

    def _breakdowns(self) -> dict[str, pd.Series]:
        fields, usual = self.items.fields.loc[self.items.scored], self.items.language_field
        names = [usual] if usual and self.settings.breakdown is None else []
        names += [needed(name, fields, "breakdown") for name in as_list(self.settings.breakdown)]
        for name in names:
            if fields[name].nunique() > MAX_GROUPS:
                raise DialexpError(
                    f"{name} has over {MAX_GROUPS} values, too many. Set breakdown to another field, or to []."
                )
        return {name: fields[name] for name in names}

    def _language_rules(self) -> list[LanguageRule]:
        valid = sorted(
            (participant for participant in self.participants if not participant.errors),
            key=lambda participant: participant.name,
        )
        rules = (
            people.language_rules(valid)
            if len({language for participant in valid for language in participant.languages}) > 1
            else []
        )
        self.notices += [
            warning("language_rule", f"Annex A4 asks that {rule.rule}; not met: {', '.join(rule.breaches)}.")
            for rule in rules
            if not rule.met
        ]
        return rules

    def _explanations(self) -> list[ExplainedPair | Pair] | None:
        if not isinstance(self.task, Dialogue) or self.comparison is None:
            return None
        reference = str(self.task.first if self.task.reference is None else self.task.reference)
        people.known_to(self.entrants, [reference], "task.reference")
        if self.task.reference is None:
            said = f"Each system is compared with {reference}; task.reference names another."
            self.notices.append(note("reference", said))
        corpus, hidden = self.task.as_logged, self.aliases.within
        notices = [replace(own, text=hidden(own.text), quotes=tuple(map(hidden, own.quotes))) for own in corpus.notices]
        names = [reference, *sorted(set(corpus.versions) - {reference}, key=self.aliases.of)]
        rows, self.comparisons = against_reference(
            replace(corpus, notices=tuple(notices)),
            {self.aliases.of(name): corpus.rows_of(name) for name in names},
            self.comparison,
            self.task.roles,
            "comparison-{}.html",
        )
        return rows


def _about(measure: Measure, keys: list[Any]) -> MeasureFacts:
    about = MeasureFacts(lower_is_better=measure.best < measure.worst, best=measure.best, title=None, signature=None)
    with suppress(AttributeError, TypeError):  # a user's measure may use these two names for something else
        about.title, about.signature = measure.title(), measure.signature(keys)
    return about
