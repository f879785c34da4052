import csv
import io

import pandas as pd
import pytest

from puc_lib.tables import _limits as limits
from puc_lib.tables._reading import find_table
from tests.tables.samples import assert_same, frames, load, save


def read_table(path, expected, notes, encoding=None):
    return find_table(path, expected, notes, encoding, label=expected[0]).read()


def text(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def typed(frame):
    return pd.read_csv(io.StringIO(text(frame)), parse_dates=["installed"])


def dated(frame, spelling):
    return frame.assign(installed=pd.to_datetime(frame["installed"]).dt.strftime(spelling))


def below_header(frame, line):
    return text(frame).replace("\n", f"\n{line}\n", 1)


FORMS = {
    "tabs": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "decimal commas": lambda f: text(typed(f), sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(typed(f), decimal=","),
    "thousands": lambda f: f.assign(balance=f["balance"].astype(float).map("${:,.2f}".format)),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "byte-order mark": lambda f: text(f).encode("utf-8-sig"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "utf-16 unmarked": lambda f: text(f).encode("utf-16-le"),
    "windows": lambda f: text(f).replace("\n", "\r\n").encode("cp1252"),
    "old mac lines": lambda f: text(f).replace("\n", "\r"),
    "title": lambda f: "Pumps, all of them\nExported:,today\n\n" + text(f),
    "sep line": lambda f: "sep=;\n" + text(f, sep=";"),
    "empty rows": lambda f: below_header(f, "\n,,,\n  ") + ",,,,,\n\n",
    "units": lambda f: below_header(f, ",,EUR,,mm/s,°C,"),
    "totals": lambda f: text(f) + "Total,,12.5,,3,4,\nMade by the pump office\n",
    "header again": lambda f: text(f[:30]) + text(f[30:]),
    "trailing separator": lambda f: text(f).replace("\n", ",\n"),
    "reordered": lambda f: f[f.columns[::-1]],
    "header in words": lambda f: f.rename(columns=lambda name: name.replace("_", " ").title()),
    "row numbers": lambda f: f.to_csv(),
    "letter case": lambda f: f.assign(site=" " + f["site"].str.upper()),
    "n/a": lambda f: f.assign(temperature_c=f["temperature_c"].replace("", "#N/A")),
    "day first": lambda f: dated(f, "%d.%m.%Y"),
    "month first": lambda f: dated(f, "%m/%d/%y"),
    "month names": lambda f: dated(f, "%d %b %Y"),
    "serial dates": lambda f: f.assign(
        installed=(typed(f)["installed"] - pd.Timestamp("1899-12-30")).dt.days
    ),
    "workbook": lambda f: workbook(notes=pd.DataFrame({"about": ["pumps"]}), data=typed(f)),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return load(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("form", FORMS)
def test_either_file_may_be_saved_in_any_form(form, plain, tmp_path):
    train, target = map(FORMS[form], frames())
    assert_same(load(tmp_path, train=train), plain)
    assert_same(load(tmp_path, target=target), plain)


@pytest.mark.parametrize(
    "encoding, words",
    [
        ("cp1252", ["Köln", "São Paulo", "Besançon", "12 €", "Größe"]),
        ("cp1250", ["Łódź", "Wrocław", "Gdańsk", "Białystok", "Częstochowa"]),
        ("cp1251", ["Москва", "Новосибирск", "Казань", "Самара", "Пермь"]),
        ("cp932", ["東京の店", "大阪の店", "さっぽろ", "ヨコハマ", "名古屋"]),
    ],
)
def test_a_code_page_is_guessed_aloud_or_can_be_named(encoding, words, tmp_path):
    path, notes = save(tmp_path / "a.csv", "\n".join(words).encode(encoding)), []
    label, *words = words
    assert read_table(path, [label], notes).cells[label].tolist() == words
    assert "--encoding" in notes[0] and encoding in notes[0].lower()
    notes = []
    assert read_table(path, [label], notes, encoding).cells[label].tolist() == words
    assert not notes


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "is empty"),
        ("a,label\n", "header but no rows"),
        ("a,lable\n1,1\n", "Did you mean 'lable'"),
        ("1,2\n3,4\n", "header reads '1', '2'"),
        ("a,a ,label\n1,2,1\n", "two columns of one name"),
        ("a,label\n1,1\n1,5,0\n", "line 3 has 3 fields"),
        ('a,label\n1,1\n"2,0\n3,0\n', "line 3: a quotation mark"),
        (b"\xd0\xcf\x11\xe0 old", "old .xls"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read_table(save(tmp_path / "a.csv", content), ["label"], [])


def test_a_first_row_with_words_for_numbers_is_not_taken_for_units(tmp_path):
    path = save(tmp_path / "a.csv", "name,size\nAnn,unknown\nBo,3\nCy,4\n")
    assert read_table(path, ["size"], []).cells["name"].tolist() == ["Ann", "Bo", "Cy"]


def test_two_sheets_that_fit_need_naming(plain, tmp_path):
    train, target = frames()
    book = workbook(old=train, older=train, new=target)
    with pytest.raises(ValueError, match="'old', 'older' with --sheet"):
        load(tmp_path, book, book)
    with pytest.raises(ValueError, match="no sheet 'nwe'"):
        load(tmp_path, book, book, sheets=["old", "nwe"])
    assert_same(load(tmp_path, book, book, sheets=["old", "new"]), plain)


@pytest.mark.parametrize(
    "limit, value, message",
    [
        ("MAX_BYTES", 1000, "1,000 bytes"),
        ("MAX_ROWS", 119, "119 rows"),
        ("MAX_ROWS", 5, "5 rows"),
        ("MAX_COLUMNS", 5, "5 columns"),
        ("MAX_CELLS", 1200, "The input has more than 1,200 cells"),
        ("MAX_VALUES", 900, "features come to more than 900"),
    ],
)
def test_limits(limit, value, message, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match=message):
        load(tmp_path)
