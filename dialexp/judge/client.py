"""Sends requests to the judge, several at a time. The official client retries and times out."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import platformdirs

from dialexp import credentials
from dialexp.errors import DialexpError, counted
from dialexp.judge.cache import AnswerCache, key_of
from dialexp.masking.secrets import masked
from dialexp.progress import counting, step, tell
from dialexp.settings import JudgeSettings

if TYPE_CHECKING:
    import openai

FIRST_FAILURES = 10  # requests in a row without any reply, after which the rest are not sent
THINKING = re.compile(r"(?s)^\s*<think>.*?</think>")


class Reply(NamedTuple):
    """What the model wrote, and whether a limit on its tokens cut that short."""

    text: str
    is_cut: bool = False


class Request(NamedTuple):
    """Instructions and a message. `read` gives what is kept of the reply, or None if it cannot be understood."""

    instructions: str
    message: str
    read: Callable[[Reply], Any]
    tokens: int = 1  # how many times `max_tokens` the reply may take


@dataclass(kw_only=True)
class Judge(JudgeSettings):
    """The model that the settings name. It counts all that one run sends against the cap."""

    sent: int = field(default=0, init=False)
    last_failure: str = field(default="", init=False)
    _answers: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            import openai  # noqa: F401
        except ImportError:
            raise DialexpError("judge=openai needs an extra. In dialexp's folder, run: pip install '.[llm]'") from None

    @cached_property
    def _cache(self) -> AnswerCache:
        return AnswerCache(
            Path(self.cache).expanduser() if self.cache else platformdirs.user_cache_path("dialexp") / "judge"
        )

    def answers(self, requests: Sequence[Request]) -> list[Any]:
        """What was read from each request's reply; None where the request failed or its reply was not understood."""
        keys = [key_of(self.model, request.instructions, request.message) for request in requests]
        # In the order of their keys, so that a server which tires does not do so on one version's dialogues.
        new = {
            key: request
            for key, request in sorted(dict(zip(keys, requests, strict=True)).items())
            if key not in self._answers
        }
        self._answers |= {key: value for key in new if (value := self._cache.get(key)) is not None}
        if wanted := {key: request for key, request in new.items() if key not in self._answers}:
            if self.sent + len(wanted) > self.max_requests:
                raise DialexpError(
                    f"The judge would get {counted(self.sent + len(wanted), 'request')}, and judge.max_requests is "
                    f"{self.max_requests:,}. Raise that, or take fewer dialogues with dataset.sample or dataset.where."
                )
            cached = f"; {len(new) - len(wanted):,} more are cached" * (len(new) > len(wanted))
            server = credentials.public(self.base_url)
            tell(f"Sending {counted(len(wanted), 'request')} to {self.model} at {server}{cached}.")
            self._send(wanted)
        return [self._answers[key] for key in keys]

    def _send(self, requests: dict[str, Request]) -> None:
        import openai

        address, key = credentials.whole(self.base_url), os.environ.get(self.key_variable) or "none"
        client = openai.OpenAI(base_url=address, api_key=key, timeout=self.timeout, max_retries=self.retries)
        self.sent, replies = self.sent + len(requests), 0
        # This pool's threads do not hold up the exit after Ctrl-C.
        with step(f"Asking {self.model}"), client, ThreadPool(self.concurrency) as pool:
            results = pool.imap_unordered(lambda name: (name, self._reply(client, requests[name])), requests)
            for done, (name, reply) in enumerate(counting(results, len(requests), "answers"), 1):
                self._answers[name] = None if reply is None else requests[name].read(reply)
                if self._answers[name] is not None:
                    self._cache.put(name, self._answers[name])
                replies += reply is not None
                if not replies and done == FIRST_FAILURES:
                    break
        if not replies and (len(requests) >= FIRST_FAILURES or not any(self._answers.values())):
            raise DialexpError(
                f"The judge at {credentials.public(self.base_url)} answered no request: {self.last_failure}. "
                "Check judge.base_url, judge.timeout and judge.options."
            )

    def _reply(self, client: "openai.OpenAI", request: Request) -> Reply | None:
        import openai

        options = {name: value for name, value in self.options.items() if value is not None}
        options |= {name: options[name] * request.tokens for name in options if name.endswith("_tokens")}
        try:
            choice = client.chat.completions.create(
                model=self.model,
                messages=[
                    {"role": "system", "content": request.instructions},
                    {"role": "user", "content": request.message},
                ],
                extra_body=options,
            ).choices[0]
            return Reply(THINKING.sub("", choice.message.content or "").strip(), choice.finish_reason == "length")
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise DialexpError(
                f"The judge refused the key (HTTP {error.status_code}). Put the right one in the environment variable "
                f"{self.key_variable}."
            ) from None
        except openai.NotFoundError:
            raise DialexpError(
                f"The judge has no model {self.model} at {credentials.public(self.base_url)} (HTTP 404). "
                "Check judge.model, and judge.base_url, which mostly ends in /v1."
            ) from None
        # The client does not check a reply's form, so one that is no chat completion fails in any of the last ways.
        except (openai.OpenAIError, ValueError, AttributeError, TypeError, IndexError) as error:
            said = str(error) if isinstance(error, openai.OpenAIError) else "Its reply is no chat completion"
            self.last_failure = masked(said.replace(client.api_key, "…") if len(client.api_key) > 4 else said)[
                :200
            ].rstrip(".")
            return None
