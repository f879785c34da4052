"""Finding a data file on disk, and downloading it when it is not there."""

import os
import shutil
from pathlib import Path

import pooch
from filelock import FileLock

REGISTRY = Path(__file__).with_name("registry.txt")
TIMEOUT_SECONDS = 30
RETRIES = 4  # pooch waits 1, 2, 3 and 4 seconds before them, for a server that is busy


def data_folder() -> Path:
    """``PUC_DATA_DIR`` if it is set, and otherwise the user's cache."""
    return Path(os.environ.get("PUC_DATA_DIR") or pooch.os_cache("puc_lib")).expanduser()


def sources() -> pooch.Pooch:
    """Every file the loaders know, by name: its checksum in ``registry``, its address in ``urls``.

    Its downloads go to a staging folder, which ``fetch`` takes them from.
    """
    known = pooch.create(data_folder() / ".downloading", base_url="", retry_if_failed=RETRIES)
    known.load_registry(REGISTRY)
    return known


def is_cached(name: str) -> bool:
    """Whether the file is on disk and intact. Never touches the network."""
    path = data_folder() / name
    return path.is_file() and f"sha256:{pooch.file_hash(str(path))}" == sources().registry[name]


def fetch(name: str) -> Path:
    """The path of an intact copy of the file, downloaded if need be."""
    folder = data_folder()
    url = sources().urls[name]
    path = folder / name
    if is_cached(name):
        return path
    state = "is damaged (its checksum is wrong)" if path.exists() else "is missing"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not is_cached(name):  # another process may have got it while this one waited
                _download(path)
    except (OSError, ValueError) as error:
        raise FileNotFoundError(
            f"The data file {name} {state}, and {_reason(error)}. Download {url} and "
            f"save it as {path}, or set PUC_DATA_DIR to a folder that holds it."
        ) from error
    return path


def _download(path: Path) -> None:
    """Give the file its name only once it is whole. The caller holds the folder's lock."""
    known = sources()
    shutil.rmtree(known.path, ignore_errors=True)  # what a killed download left
    try:
        downloaded = known.fetch(
            path.name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        )
        # pooch's file is for its owner alone. A copy is a new file, whose mode follows the umask.
        os.replace(shutil.copyfile(downloaded, known.path / ".copy"), path)
    finally:
        shutil.rmtree(known.path, ignore_errors=True)


def _reason(error: OSError | ValueError) -> str:
    if not isinstance(error, OSError):
        return "the download had the wrong checksum and was discarded"
    if error.errno is not None:  # from the file system; errors of HTTP carry no number
        return f"its folder cannot be written ({error.strerror})"
    response = getattr(error, "response", None)
    if response is not None:
        return f"the download failed (HTTP {response.status_code})"
    return f"the download failed ({type(error).__name__})"
