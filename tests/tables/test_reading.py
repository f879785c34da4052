import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile
from datetime import timedelta
from itertools import pairwise

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pyarrow import parquet

from puc_lib.tables import _limits as limits
from puc_lib.tables import _text, _workbook
from puc_lib.tables._problem import Problem
from puc_lib.tables._reading import read_file
from tests.tables.samples import LABEL, assert_same, frames, load, save


def read_table(path, expected, notes, encoding=None):
    return read_file(path, expected, notes, encoding, label=expected[0])


def text(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def strict(book):
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for member in old.namelist():
            xml = old.read(member)
            for part in (b"spreadsheetml", b"officeDocument"):
                usual = b"schemas.openxmlformats.org/%b/2006" % part
                xml = xml.replace(usual, b"purl.oclc.org/ooxml/" + part)
            new.writestr(member, xml)
    return out.getvalue()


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
    "strict workbook": lambda f: strict(workbook(data=typed(f))),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "bzip2": lambda f: bz2.compress(text(f).encode()),
    "xz": lambda f: lzma.compress(text(f).encode()),
    "code fence": lambda f: f"```csv\n{text(f)}```\n",
    "parquet": lambda f: typed(f).set_index("site").to_parquet(),
    "dashes": lambda f: below_header(f, ",,-,-,,,-"),
    "R, with tabs": lambda f: f.to_csv(sep="\t", index_label=False),
    "R, with spaces": lambda f: f.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_ALL),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return load(tmp_path_factory.mktemp("plain"))


# Each form is read once. Those that bear on finding the header are read as either file.
PAIRS = list(pairwise([*FORMS, "title"]))[::2]
PAIRS += [("title", "header in words"), ("R, with tabs", "workbook"), ("serial dates", "utf-16")]


@pytest.mark.parametrize("first, second", PAIRS)
def test_either_file_may_be_saved_in_any_form(first, second, plain, tmp_path):
    train, target = frames()
    assert_same(load(tmp_path, FORMS[first](train), FORMS[second](target)), plain)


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
        ("a,label\n", "no rows"),
        ("a,lable\n1,1\n", "'lable'"),
        ("1,2\n3,4\n", "'1', '2'"),
        ("a,a ,label\n1,2,1\n", "two.*'a'"),
        ("a,label\n1,1\n1,5,0\n", "line 3.*fields"),
        ('a,b,label\n1,2,0\n"3,""x, y"",1"\n', "line 3.*whole row"),
        ("a,b,c,label\n1,2,3,0\n1,two\nlines,3,1\n", "line 3.*line break"),
        ('a,label\n1,1\n"2,0\n3,0\n', "line 3: a quotation mark"),
        (b"\xd0\xcf\x11\xe0 old", "old .xls"),
        ('"a"\t"label"\n"1"\t"1"\n"2"\t"0\n"3"\t"0"\n', "line 3: a quotation mark"),
        (gzip.compress(b"a,label\n1,1\n", mtime=0)[:-9], "damaged"),
        (b"PAR1 no table PAR1", "damaged"),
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
    with pytest.raises(ValueError, match="old, older with --sheet"):
        load(tmp_path, book, book)
    with pytest.raises(ValueError, match="no sheet 'nwe'"):
        load(tmp_path, book, book, sheets=["old", "nwe"])
    assert_same(load(tmp_path, book, book, sheets=["old", "new"]), plain)


@pytest.mark.parametrize(
    "limit, value, message",
    [
        ("MAX_BYTES", 1000, "1,000 bytes"),
        ("MAX_ROWS", 119, "119 rows"),
        ("MAX_VALUES", 900, "features.*900"),
    ],
)
def test_limits(limit, value, message, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match=message):
        load(tmp_path)


@pytest.mark.parametrize("form", ["tabs", "parquet", "strict workbook"])
def test_the_cells_of_both_files_are_counted_before_parsing(form, monkeypatch, tmp_path):
    path = save(tmp_path / "a", FORMS[form](frames()[1]))
    monkeypatch.setattr(limits, "MAX_CELLS", 1200)
    monkeypatch.delattr(_text, "_parse")
    monkeypatch.delattr(pd, "read_parquet")
    monkeypatch.delattr(openpyxl.reader.excel.ExcelReader, "read")
    with pytest.raises(ValueError, match="1,200 cells"):
        read_file(path, ["site"], [], cells_so_far=1000)


def test_short_rows_count_as_wide_as_their_header(monkeypatch, tmp_path):
    path = save(tmp_path / "a.csv", ",".join(f"c{k}" for k in range(50)) + "\n1" * 50)
    monkeypatch.setattr(limits, "MAX_CELLS", 1200)
    with pytest.raises(ValueError, match="1,200 cells"):
        read_table(path, ["c0"], [])


@pytest.mark.parametrize(
    "words", ["Málaga Cádiz Logroño", "Århus Tromsø", "Forlì", "£12", "°C m³", "crème brûlée"]
)
def test_western_text_is_never_taken_for_another_code_page(words):
    for content in (f"town\n{words}\n", "town\n" + "York\n" * 2000 + words):
        assert _text.decode(content.encode("cp1252"), "a", None, "town", []).decode() == content


def test_a_named_encoding_is_obeyed_or_refused(tmp_path):
    path = save(tmp_path / "a.csv", "town\nŁódź\n".encode("cp1250"))
    assert read_table(path, ["town"], [], "cp1250").cells["town"].tolist() == ["Łódź"]
    save(path, "town\nKöln\n".encode("cp1252"))
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(ValueError, match="--encoding"):
            read_table(path, ["town"], [], encoding)


def test_each_file_may_have_its_own_encoding(plain, tmp_path):
    target = text(frames()[1]).encode("cp850")
    assert_same(load(tmp_path, target=target, encoding=["utf-8", "cp850"]), plain)


@pytest.mark.parametrize(
    "rows",
    [
        ["Mary Ann Lee,1,2", "Bo Li,3,4", *["Ann Mary Ng,,"] * 25],
        ["good,1,2", "average,3,4", "average,5,6"],
        ["NA,NA,NA", "a,1,2", "b,3,4", "NA,NA,NA"],
        ["a,unknown,missing", "b,1,2", "c,3,4"],
        ["Ann,refused,not taken", "b,1,2", "c,3,4"],
        ["subtotal,1,2", "partial,3,4", "subtotal,5,6", "Subtotal,7,8"],
        ["dent,1,7", "dent,1,3", "total loss,2,1", "dent,0,4", "total loss,,3"],
        ["Shell,1,2", "BP,5,4", "Total,3,3"],
        ["word " * 30_000 + ",1,2", "b,3,4"],
    ],
    ids=[
        "short last rows",
        "like a total",
        "all missing",
        "like units",
        "words for numbers",
        "a category",
        "a sum by chance",
        "a brand",
        "a long cell",
    ],
)
def test_no_row_of_data_is_dropped(rows, tmp_path):
    path, notes = save(tmp_path / "a.csv", "\n".join(["name,a,b", *rows])), []
    cells = read_table(path, ["name"], notes).cells
    assert [",".join(row) for row in cells.values] == rows and not notes


def test_unquoted_tabs_may_hold_quotation_marks(tmp_path):
    path = save(tmp_path / "a.tsv", 'size\tlabel\n"big\t1\n12" pipe\t0\n')
    assert read_table(path, ["label"], []).cells["size"].tolist() == ['"big', '12" pipe']


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book, notes = openpyxl.Workbook(), []
    page = book.active
    page.append(["Accounts"])
    page.append(["city", "account", "share", "waited", "a", "b"])
    page.append(["York", 1, 0.45, timedelta(hours=100, minutes=45), 7])
    page.append([None, 1234, 0.5, timedelta(seconds=90), None, 8])
    page.append(["Total", "=SUM(B3:B4)"])
    for cell, style in {"B3": "000000", "B4": "000\\-000", "C3": "0%", "D3": "[h]:mm"}.items():
        page[cell].number_format = style
    for cells in ("A1:F1", "A3:A4", "E3:F3"):
        page.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", ["city"], notes).cells.values.tolist() == [
        ["York", "000001", "45%", "4 days, 4:45:00", "7", "7"],
        ["York", "001-234", "0.5", "0:01:30", "", "8"],
    ]
    page["E4"] = "=B4*2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="formula in cell E4"):
        read_table(tmp_path / "a.xlsx", ["city"], notes)


def test_reading_changes_no_setting_of_the_csv_module(tmp_path):
    before, long = csv.field_size_limit(), "word, " * 30_000
    path = save(tmp_path / "a.csv", f'a,b\n"{long}",1\n')
    assert read_table(path, ["b"], []).cells["a"].tolist() == [long]
    assert csv.field_size_limit() == before < len(long)


@pytest.mark.parametrize("apart", [1, 2, 30])
def test_rows_between_two_stray_quotation_marks_are_not_lost(apart, tmp_path):
    places = ["shore"] * 60
    places[10], places[10 + apart] = '"Long meadow', 'culvert 18"'
    lines = "".join(f"{k}\t{place}\t1\n" for k, place in enumerate(["place", *places]))
    cells = read_table(save(tmp_path / "a.tsv", lines), ["place"], []).cells
    assert cells["place"].tolist() == places
    with pytest.raises(ValueError, match="line 12: a quotation mark"):
        read_table(save(tmp_path / "a.csv", lines.replace("\t", ",")), ["place"], [])


@pytest.mark.parametrize("sep, end", [(",", "\n"), (";", "\r\n"), ("\t", "\r\n")])
def test_quoted_text_comes_back_as_written_on_its_own_line(sep, end, tmp_path):
    texts = ["two\nlines", f"a{sep} b\n\nc", '"hi", she said', "C:\\dir\\", '{"a": "\\"b\\""}', "z"]
    frame = pd.DataFrame({"n": list("123456"), f"note{sep}\nfree": texts, "label": "1"})
    notes, path = (
        [],
        save(tmp_path / "a.csv", frame.to_csv(sep=sep, index=False, lineterminator=end)),
    )
    cells = read_table(path, ["label"], notes).cells
    assert cells.values.tolist() == frame.values.tolist() and not notes
    assert cells.index.tolist() == [3, 5, 8, 9, 10, 11]


@pytest.mark.parametrize("sep", " ,\t")
@pytest.mark.parametrize("probe", ['6" steel', 'steel 6"', 'a "b"'])
def test_r_puts_a_backslash_before_a_quotation_mark(sep, probe, tmp_path):
    cell = '"' + probe.replace('"', '\\"') + '"'
    rows = [['"the probe"', '"seen"'], *([f'"{k}"', cell, "0"] for k in range(4))]
    path = save(tmp_path / "a.txt", "\n".join(map(sep.join, rows)))
    cells = read_table(path, ["seen"], []).cells
    assert cells[["the probe", "seen"]].values.tolist() == [[probe, "0"]] * 4


@pytest.mark.parametrize(
    "subtotal", ["Subtotal,,{}", "Total,,{}", "{1} Total,,{0}", "{1},Sum,{0}", "Total for {1},,{0}"]
)
def test_a_subtotal_is_skipped_aloud_wherever_it_stands(subtotal, tmp_path):
    lines, notes = ["soil,plot,rain"], []
    for soil, rains in {"clay": [1.5, 2, 4], "sand": [7, 1], "peat": [3, 3, 3]}.items():
        lines += [*(f"{soil},a,{rain}" for rain in rains), subtotal.format(sum(rains), soil)]
    path = save(tmp_path / "a.csv", "\n".join([*lines, "Grand Total,,24.5"]))
    assert read_table(path, ["rain"], notes).cells.index.tolist() == [2, 3, 4, 6, 7, 9, 10, 11]
    assert "line 5" in notes[0]


def test_a_row_that_only_says_total_is_data(tmp_path):
    rows = ["Shell,1", "BP,2", "Total,3", "BP,9", "Total,4", "total loss,50", "Total,2", "BP,1"]
    path, notes = save(tmp_path / "a.csv", "\n".join(["brand,litres", *rows])), []
    assert len(read_table(path, ["brand"], notes).cells) == 8 and not notes


def test_a_row_that_ends_early_is_named(tmp_path):
    path, notes = save(tmp_path / "a.csv", 'a,b,c\n1,2,3\n"4,5",6\n7,8,9,,\n'), []
    assert read_table(path, ["a"], notes).cells["c"].tolist() == ["3", "", "9"]
    assert "line 3" in notes[0]


def test_an_archive_is_named_as_one(tmp_path):
    path = save(tmp_path / "a.csv", "a,label\n1,1\n")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.write(path, "a.csv")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tarred:
        tarred.add(path, "a.csv")
    for name in ("a.zip", "a.tgz"):
        with pytest.raises(ValueError, match="archive.*[Uu]npack"):
            read_table(tmp_path / name, ["label"], [])


def test_too_many_rows_are_refused_before_they_are_parsed(monkeypatch, tmp_path):
    train = frames()[0]
    book, lines = workbook(data=train), train.assign(site="two\nlines")
    monkeypatch.setattr(limits, "MAX_ROWS", 120)
    assert len(load(tmp_path, text(lines) + ",,,\n" * 200).y) == 120
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    monkeypatch.delattr(_text, "_parse")
    monkeypatch.delattr(openpyxl.reader.excel.ExcelReader, "read")
    for content in (text(lines), book):
        with pytest.raises(ValueError, match="more than 10 rows"):
            read_table(save(tmp_path / "a", content), [LABEL], [])


def test_a_workbook_has_its_own_epoch_escapes_and_charts(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.epoch, page = CALENDAR_MAC_1904, book.active
    page.append(["seen", "note", "day"])
    for k in range(30):
        page.append([k % 2, "one_x000D_\ntwo", 43_860 + k])
    chart = BarChart()
    chart.add_data(Reference(page, 1, 2, 1, 9))
    book.create_chartsheet("Chart").add_chart(chart)
    book.save(path)
    problem = Problem(path, None, "seen", types={"day": "date"})
    assert problem.frame["day"][0] == pd.Timestamp("1904-01-01") + pd.Timedelta(days=43_860)
    assert problem.train.cells["note"].iloc[0] == "one\r\ntwo"
    with pytest.raises(ValueError, match="'Chart'.*Sheet"):
        Problem(path, None, "seen", sheets="Chart")


def test_a_long_cell_with_as_many_commas_as_a_row_is_one_cell(tmp_path):
    frame = pd.DataFrame({"label": "1", "note": ["wet\nleaks, badly", *["dry\nfine"] * 9]})
    cells = read_table(save(tmp_path / "a.csv", frame), ["label"], []).cells
    assert cells.values.tolist() == frame.values.tolist()


def test_addresses_on_two_lines_are_no_swallowed_rows(tmp_path):
    frame = pd.DataFrame({"n": list("123"), "address": "1 High St, Flat 2\nYork, UK", "label": "1"})
    cells = read_table(save(tmp_path / "a.csv", frame), ["label"], []).cells
    assert cells.values.tolist() == frame.values.tolist()


def test_a_space_may_follow_a_closing_quotation_mark(tmp_path):
    path = save(tmp_path / "a.csv", 'town,label\n"York, UK" ,1\n"Hull" ,0\n')
    assert read_table(path, ["label"], []).cells["town"].tolist() == ["York, UK", "Hull"]


def test_rows_are_read_alike_in_blocks_of_any_size(monkeypatch, tmp_path):
    path = save(tmp_path / "a.csv", "a,b,label\n" + "1,2\n" * 40 + "3,4,yes\n")
    whole = read_table(path, ["label"], []).cells
    monkeypatch.setattr(_text, "BLOCK", 7)
    pd.testing.assert_frame_equal(read_table(path, ["label"], []).cells, whole)


def test_a_flag_that_equals_the_flags_above_makes_no_total(tmp_path):
    path = save(tmp_path / "a.csv", "claim,paid\ndent,1\ndent,0\ntotal loss,1\ndent,0\n")
    assert len(read_table(path, ["paid"], []).cells) == 4


@pytest.mark.parametrize(
    "line, mark", [(",refused,not taken,{}", "yes"), ("Total,4,6,{}", "worn"), ("Mean,2,,{}", "1")]
)
def test_a_row_with_a_mark_is_never_skipped(line, mark, tmp_path):
    data = ["a,1,2,worn", "b,3,4,"]
    for label, n_rows in ((mark, 3), ("", 2)):
        rows = [line.format(label), *data] if line[0] == "," else [*data, line.format(label)]
        path = save(tmp_path / "a.csv", "\n".join(["name,a,b,label", *rows]))
        assert len(read_table(path, ["label"], []).cells) == n_rows


def test_backslashes_in_a_valid_file_stay_as_written(tmp_path):
    texts = ['{"text": "she said \\"no\\" today"}', '{"text": "a \\"b\\", c"}', 'dir\\"x', "a\\"]
    frame = pd.DataFrame({"message": texts, "label": "1"})
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        path = save(tmp_path / "a.csv", text(frame, quoting=quoting))
        assert read_table(path, ["label"], []).cells["message"].tolist() == texts


def test_a_last_field_may_be_left_out_where_it_is_empty(tmp_path):
    path = save(tmp_path / "a.csv", "a,b,label\n1,2\n3,4\n5,6\n7,8,yes\n")
    assert read_table(path, ["label"], []).cells["label"].tolist() == ["", "", "", "yes"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["York", "Köln", "Москва", "✓ → €"])
def test_unicode_is_read_with_or_without_a_mark(encoding, word):
    content, notes = f"town,n\n{word},1\nHull,2\n", []
    assert _text.decode(content.encode(encoding), "a", None, "town", notes).decode() == content
    assert not notes


def test_a_letter_that_the_western_code_page_lacks_rules_it_out(tmp_path):
    path = save(tmp_path / "a.csv", "town\nPiešťany\nČadca\n".encode("cp1250"))
    assert read_table(path, ["town"], []).cells["town"].tolist() == ["Piešťany", "Čadca"]


@pytest.mark.parametrize("stray, width", [(" ", 2), ("x", 3)])
def test_a_cell_far_to_the_right_makes_no_table_wide(stray, width, monkeypatch, tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "label"], *[[k, k % 2] for k in range(9)]]:
        book.active.append(row)
    book.active["XFD5"] = stray
    book.save(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    assert read_table(tmp_path / "a.xlsx", ["label"], []).cells.shape == (9, width)


@pytest.mark.parametrize("packed", [False, True])
def test_parquet_is_held_to_the_size_that_it_unpacks_to(packed, monkeypatch, tmp_path):
    texts = pa.array(["a" * 8000, "b" * 8000] * 500)
    table = pa.table({"label": texts.dictionary_encode() if packed else texts})
    parquet.write_table(table, tmp_path / "a.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    monkeypatch.delattr(pd, "read_parquet")
    with pytest.raises(ValueError, match="unpacks to more than"):
        read_table(tmp_path / "a.parquet", ["label"], [])


@pytest.mark.parametrize("form", ["tabs", "parquet", "strict workbook"])
def test_too_many_columns_are_refused_at_the_header(form, monkeypatch, tmp_path):
    path = save(tmp_path / "a", FORMS[form](frames()[0]))
    monkeypatch.setattr(limits, "MAX_COLUMNS", 5)
    monkeypatch.delattr(_text, "_parse")
    monkeypatch.delattr(pd, "read_parquet")
    monkeypatch.setattr(_workbook, "find_header", None)  # it comes before the whole sheet is read
    with pytest.raises(ValueError, match="5 columns"):
        read_table(path, [LABEL], [])
