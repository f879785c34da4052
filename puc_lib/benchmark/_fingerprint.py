"""A hash of an object that changes when its data does, or the code that it would run.

Pickles name functions and classes without looking inside them. Here the user's own are opened:
their bytecode, defaults, captured values and the globals that they read. That needs no source
file, so it serves a notebook too. Installed code is known by its name, version and file.
"""

import contextlib
import dis
import hashlib
import inspect
import pickle
import site
import sys
import uuid
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from puc_lib._common.inputs import warn
from puc_lib.benchmark._task import Task

OWN_PACKAGES = ("puc_lib", "puc_studies")  # the runner hashes their source files
_INSTALLED = (*site.getsitepackages(), site.getusersitepackages())


def fingerprint(value: Any) -> str:
    """The hash. What cannot be looked into, such as an open connection, matches no other run."""
    digest = hashlib.sha256()
    try:
        _Opener(SimpleNamespace(write=digest.update)).dump(value)
    except Exception as error:
        warn(
            f"This run cannot be resumed if it is stopped, because a later run could not tell "
            f"whether its methods are the same ({error})."
        )
        return uuid.uuid4().hex
    return digest.hexdigest()


class _Opener(pickle.Pickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.fast = True  # equal values give equal bytes, whether or not they are one object
        self.opened: dict[int, Any] = {}

    def persistent_id(self, obj: Any) -> list[Any] | None:
        """What to pickle in place of an object, or None for the object itself."""
        if isinstance(obj, FunctionType | type | ModuleType):
            again = id(obj) in self.opened
            self.opened[id(obj)] = obj
            return [getattr(obj, "__qualname__", obj.__name__), None if again else _inside(obj)]
        if isinstance(obj, CodeType):
            return [obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames]
        if isinstance(obj, Task):  # without what it has cached
            return [obj.name, obj.checksum()]
        if isinstance(obj, set | frozenset):
            return sorted(map(fingerprint, obj))
        is_tensor = hasattr(type(obj), "detach") and hasattr(obj, "tolist")
        if is_tensor:  # its own pickle holds its address in memory
            return [obj.tolist()]
        if isinstance(obj, property):
            return [obj.fget, obj.fset]
        if isinstance(obj, cached_property):
            return [obj.func]
        is_wrapper = callable(obj) and "__wrapped__" in dir(obj)
        if is_wrapper or isinstance(obj, classmethod):
            return [type(obj), obj.__wrapped__, getattr(obj, "__self__", None)]
        return None


def _inside(obj: Any) -> list[Any]:
    if isinstance(obj, FunctionType):
        captured = [cell.cell_contents for cell in obj.__closure__ or ()]
        home = obj.__globals__.get("__name__", "")
        installed = _installed(home)
        if installed:
            return [installed, obj.__code__.co_firstlineno, captured, obj.__defaults__]
        read = {name: obj.__globals__.get(name) for name in _names(obj.__code__, "LOAD_GLOBAL")}
        imported = [_file(name) for name in _names(obj.__code__, "IMPORT_NAME")]
        own = [obj.__code__, obj.__defaults__, obj.__kwdefaults__, vars(obj)]
        return [own, captured, read, imported]

    installed = _installed(obj.__name__ if isinstance(obj, ModuleType) else obj.__module__)
    if installed:
        return installed
    inside = list(getattr(obj, "__bases__", ()))
    for name, member in vars(obj).items():
        if inspect.ismemberdescriptor(member) or name.startswith("__annotate"):
            continue
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")):
            inside.append([name, member])
    return inside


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
    if package in sys.stdlib_module_names or package in OWN_PACKAGES:
        return [name]
    file = getattr(sys.modules.get(name), "__file__", None)
    if name == "__main__" or not file or not any(map(Path(file).is_relative_to, _INSTALLED)):
        return []
    return [name, str(getattr(sys.modules.get(package), "__version__", "")), _file(name)]


def _file(module: str) -> bytes:
    with contextlib.suppress(ImportError, ValueError, AttributeError, OSError, TypeError):
        return Path(find_spec(module).origin).read_bytes()  # type: ignore[union-attr, arg-type]
    return b""
