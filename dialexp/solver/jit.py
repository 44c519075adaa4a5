"""Compilation with numba, cached on disk."""

import getpass
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops use vector instructions; NaN and infinity keep their meaning.
OPTIONS = {"fastmath": {"reassoc", "contract", "arcp"}, "error_model": "numpy", "nogil": True}
# Ways in from Python and from C are a good part of the time to compile.
NO_WAY_IN = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """For a helper that allocates nothing: without reference counts, its calls cost next to nothing."""
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **OPTIONS, **NO_WAY_IN)(function))


def scalar(function: Function) -> Function:
    """Like `inlined`, for a loop that reads at scattered places: vector instructions would take twice as long."""
    options = OPTIONS | {"fastmath": {"contract"}}
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **options, **NO_WAY_IN)(function))


def internal(function: Function) -> Function:
    """For a function that only compiled code calls. It is cached as a part of its caller."""
    return cast(Function, numba.njit(**OPTIONS, **NO_WAY_IN)(function))


def compiled(function: Function) -> Function:
    """Cache beside the source, else in the user's cache folder (numba's own order), else in a temporary one."""
    try:
        return cast(Function, numba.njit(cache=True, no_cfunc_wrapper=True, **OPTIONS)(function))
    except RuntimeError:
        numba.config.CACHE_DIR = _private_temporary_folder()
        return cast(Function, numba.njit(cache=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def _private_temporary_folder() -> str:
    """Cached code gets executed, so a folder that someone else prepared is not used."""
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir()) / f"dialexp-numba-{user}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if isinstance(user, int) and folder.lstat().st_uid != user:
        return tempfile.mkdtemp(prefix="dialexp-numba-")
    return str(folder)
