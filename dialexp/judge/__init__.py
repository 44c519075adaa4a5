"""A language model behind OpenAI's chat API, with its answers cached on disk."""

from dialexp.judge.client import Judge, Reply, Request

__all__ = ["Judge", "Reply", "Request"]
