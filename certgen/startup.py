"""Sets the interpreter up for one short command. The API leaves its caller's interpreter alone."""

import atexit
import dataclasses
import gc
import hashlib
import marshal
import os
import sys
from importlib import machinery, util
from types import CodeType
from typing import Any

from certgen.user_cache import Entry

_ALLOCATIONS_PER_COLLECTION = 200_000
_INTERPRETER = util.MAGIC_NUMBER, sys.flags.optimize


class _CachingLoader(machinery.SourceFileLoader):
    """Keeps the code of a module that has no `.pyc` file in certgen's cache."""

    def source_to_code(self, data: Any, path: Any, *_: object, **__: object) -> CodeType:  # type: ignore[override]
        entry = Entry("python", _INTERPRETER, path, hashlib.sha256(data).digest())
        stored = entry.read_or_make(
            lambda: marshal.dumps(compile(data, path, "exec", dont_inherit=True))
        )
        code: CodeType = marshal.loads(stored)
        return code


def _cache_the_methods_of_dataclasses() -> None:
    """`dataclasses` compiles each method from text, which would take a fifth of a short run."""
    entry = Entry("python", _INTERPRETER, "dataclasses")
    stored: dict[str, CodeType] = marshal.loads(entry.read_or_make(lambda: marshal.dumps({})))
    added: dict[str, CodeType] = {}

    def run(text: str, *scopes: dict[str, Any]) -> None:
        if text not in stored:
            stored[text] = added[text] = compile(text, "<string>", "exec", dont_inherit=True)
        exec(stored[text], *scopes)

    def save() -> None:
        if added:
            entry.write(marshal.dumps(stored))

    vars(dataclasses)["exec"] = run
    atexit.register(save)


def tune_interpreter() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The last collections would visit every module.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Claims run in parallel instead.
    _cache_the_methods_of_dataclasses()
    if sys.dont_write_bytecode:
        hook = machinery.FileFinder.path_hook(
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_CachingLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
        sys.path_hooks.insert(0, hook)
        sys.path_importer_cache.clear()
