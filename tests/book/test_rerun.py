"""Each chapter still tells the truth with another seed: its asserts hold, and its numbers move."""

from tests.book.pages import cells, every_chapter
from tools.chapters import run, unconfirmed


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def glued_names(path):
    return {
        o.metadata.scrapbook.name for o in outputs(path) if "scrapbook" in o.get("metadata", {})
    }


def texts(path):
    return [
        output.get("text") or [text for kind, text in output.data.items() if "text/plain" in kind]
        for output in outputs(path)
    ]


@every_chapter
def test_another_seed(path, tmp_path):
    stored = path.read_bytes()
    result = run(path, {"seed": 1}, tmp_path)
    assert unconfirmed(result) == []
    assert path.read_bytes() == stored
    assert glued_names(result) == glued_names(path)
    assert texts(result) != texts(path), "the seed reaches no number that is shown"
