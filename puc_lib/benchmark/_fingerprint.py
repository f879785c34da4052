"""A hash of an object that changes when its data does, or the code that it would run.

Pickles name functions and classes without looking inside them. Here the user's own are opened:
their bytecode, defaults, captured values and the globals that they read. That needs no source
file, so it serves a notebook too. Installed code is known by its name, version and file.
"""

import contextlib
import dis
import inspect
import site
import sys
import uuid
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

from puc_lib.benchmark._task import Task

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages())


def fingerprint(value: Any) -> str:
    """The hash. What cannot be looked into, such as an open connection, matches no other run."""
    try:
        return _Hasher("sha256").hash(value)
    except Exception:
        return uuid.uuid4().hex


class _Hasher(NumpyHasher):
    def __init__(self, algorithm: str) -> None:
        super().__init__(algorithm)
        self.opened: dict[int, Any] = {}

    def save(self, obj: Any) -> None:
        if isinstance(obj, FunctionType | type | ModuleType):
            again = id(obj) in self.opened
            self.opened[id(obj)] = obj
            obj = [getattr(obj, "__qualname__", obj.__name__), None if again else _inside(obj)]
        elif isinstance(obj, CodeType):
            obj = [obj.co_code, list(obj.co_consts), list(obj.co_names), list(obj.co_varnames)]
        elif isinstance(obj, Task):  # without what it has cached
            obj = [obj.name, obj.checksum()]
        elif isinstance(obj, frozenset):
            obj = set(obj)  # which joblib puts in order
        elif isinstance(obj, property):
            obj = [obj.fget, obj.fset]
        elif isinstance(obj, cached_property):
            obj = [obj.func]
        elif callable(obj) and "__wrapped__" in dir(obj) or isinstance(obj, classmethod):
            obj = [type(obj), obj.__wrapped__, getattr(obj, "__self__", None)]
        super().save(obj)


def _inside(obj: Any) -> list[Any]:
    if isinstance(obj, FunctionType):
        captured = [cell.cell_contents for cell in obj.__closure__ or ()]
        home = obj.__globals__.get("__name__", "")
        if installed := _installed(home):
            return [installed, obj.__code__.co_firstlineno, captured, obj.__defaults__]
        read = {name: obj.__globals__.get(name) for name in _names(obj.__code__, "LOAD_GLOBAL")}
        imported = [_file(name) for name in _names(obj.__code__, "IMPORT_NAME")]
        own = [obj.__code__, obj.__defaults__, obj.__kwdefaults__, vars(obj)]
        return [own, captured, read, imported]
    if installed := _installed(obj.__name__ if isinstance(obj, ModuleType) else obj.__module__):
        return installed
    members = {
        name: member
        for name, member in vars(obj).items()
        if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")))
        and not inspect.ismemberdescriptor(member)
    }
    return [list(getattr(obj, "__bases__", ())), members]


def _names(code: CodeType, operation: str) -> Iterator[str]:
    """What the code, and any function defined within it, applies this operation to."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == operation:
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _names(instruction.argval, operation)


def _installed(name: str) -> list[Any]:
    """The version and text of a module that belongs to Python or to a package, or else nothing."""
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names or package == "puc_lib":  # the runner hashes these
        return [name]
    file = getattr(sys.modules.get(name), "__file__", None)
    if name == "__main__" or not file or not any(map(Path(file).is_relative_to, _INSTALLED)):
        return []
    return [name, str(getattr(sys.modules.get(package), "__version__", "")), _file(name)]


def _file(module: str) -> bytes:
    with contextlib.suppress(ImportError, ValueError, AttributeError, OSError, TypeError):
        return Path(find_spec(module).origin).read_bytes()  # type: ignore[union-attr, arg-type]
    return b""
