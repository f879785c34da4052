"""Learning from positive and unlabelled data under covariate shift."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from puc_lib._public import *  # noqa: F403
else:
    # The names are loaded on first use, so that ``puc --help`` does not wait for scikit-learn.
    def __getattr__(name: str) -> Any:
        public = {k: v for k, v in vars(import_module("puc_lib._public")).items() if k[0] != "_"}
        if name != "__all__" and name not in public:
            raise AttributeError(f"module 'puc_lib' has no attribute {name!r}")
        return public.get(name, [*public])

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
