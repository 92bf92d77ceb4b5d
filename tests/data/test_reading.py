"""Files as people save them. Each gives the table that was meant, and says what it did."""

import numpy as np
import pandas as pd
import pytest

from logreg_core.data.reading import ReadOptions, read_table
from logreg_core.progress import reporting
from tests.data.files import column_of, read, said, saved, workbook

NAN = np.nan
ROWS = ["31,1.5,north,yes", "45,2.5,south,no", "27,0.5,north,no", "52,3.5,south,yes"]
HEADER = "age,dose,region,cured"
CLEAN = "\n".join([HEADER, *ROWS])


def test_public_tables_read_as_in_r(real_tables, reference):
    cases = [case for case in reference.values() if case["kind"] == "read"]
    assert cases
    for case in cases:
        dataset = read_table(real_tables / case["file"])
        names = {
            name: f"column_{name}" if name.isdigit() else name
            for name in case["columns"]
            if name not in case["empty_columns"]
        }
        assert list(dataset.table) == list(names.values())
        assert len(dataset.table) == case["rows_in_file"]
        assert dataset.reading.options.header_row == case["header"]
        assert dataset.reading.options.separator == case.get("delimiter")
        assert list(dataset.reading.sheets) == case.get("sheets", [])
        for theirs, ours in names.items():
            assert (dataset.type_of(ours) == "numeric") == (theirs in case["numeric"])
            assert dataset.table[ours].isna().sum() == case["missing"][theirs]


LAYOUTS = {
    "title": (["Trial 7", "", HEADER, *ROWS], [4, 5, 6, 7], "above the table"),
    "padded title": (["Trial 7,,,", ",,,", HEADER, *ROWS], [4, 5, 6, 7], "above the table"),
    "title with a figure": (["Exported,2024-05-01", HEADER, *ROWS], [3, 4, 5, 6], "above"),
    "group header": (["Patient,,Outcome,", HEADER, *ROWS], [3, 4, 5, 6], "above the table"),
    "comments": (["# a, b, c, d, e, f", HEADER, ROWS[0], "# x", *ROWS[1:]], [3, 5, 6, 7], "comm"),
    "excel separator": (["sep=,", HEADER, *ROWS], [3, 4, 5, 6], "above the table"),
    "units": ([HEADER, "years,mg,,", *ROWS], [3, 4, 5, 6], "units"),
    "dashes for units": ([HEADER, "-,-,-,-", *ROWS], [3, 4, 5, 6], "units"),
    "empty rows": ([HEADER, ROWS[0], "", ",,,", *ROWS[1:], ""], [2, 5, 6, 7], "2 rows without"),
    "header again": ([HEADER, *ROWS[:2], HEADER, *ROWS[2:]], [2, 3, 5, 6], "repeating"),
    "totals": ([HEADER, *ROWS, "Total,8.0,,"], [2, 3, 4, 5], "totals"),
    "unlabeled totals": ([HEADER, *ROWS, "155,8.0,,"], [2, 3, 4, 5], "totals"),
    "subtotals": ([HEADER, *ROWS[:2], "Subtotal,4,,", *ROWS[2:]], [2, 3, 5, 6], "totals"),
    "footnote": ([HEADER, *ROWS, "", "Source: the registry"], [2, 3, 4, 5], "notes"),
    "row count": ([HEADER, *ROWS, "(4 rows)"], [2, 3, 4, 5], "notes"),
    "closing commas": ([HEADER, *(row + "," for row in ROWS)], [2, 3, 4, 5], "no name"),
    "margin": (["," + row for row in [HEADER, *ROWS]], [2, 3, 4, 5], "no name"),
}


@pytest.mark.parametrize(("lines", "numbers", "words"), LAYOUTS.values(), ids=LAYOUTS)
def test_finds_the_table_and_counts_what_it_skips(lines, numbers, words):
    dataset = read("\n".join(lines))
    pd.testing.assert_frame_equal(dataset.table, read(CLEAN).table.set_axis(numbers))
    assert words in said(dataset)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ", ").replace("north", '"north"'),
        CLEAN.replace("north", "'north'").replace("south", "'south'"),
        CLEAN.replace(",", "|"),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace("\n", "\r"),
        "# " + CLEAN,
        CLEAN + "\n\n\n\x1a",
        "\n".join("".join(f"{c:>8}" for c in line.split(",")) for line in CLEAN.split("\n")),
    ],
)
def test_dialects(text):
    dataset = read(text)
    pd.testing.assert_frame_equal(dataset.table, read(CLEAN).table)
    assert not [notice for notice in dataset.notices if notice.kind != "columns_dropped"]


def test_header_one_short_as_r_writes_it():
    rows = [f'"{i}" {row.replace(",", " ")}' for i, row in enumerate(ROWS, 1)]
    table = read("\n".join(['"age" "dose" "region" "cured"', *rows])).table
    pd.testing.assert_frame_equal(table.drop(columns="column_1"), read(CLEAN).table)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("\n".join(ROWS), ["column_1", "column_2", "column_3", "column_4"]),
        ("low,red,no\nhigh,red,yes\nlow,blue,yes\nhigh,blue,no", [f"column_{i}" for i in "123"]),
        ("size,color,y\nlow,red,n\nhigh,red,y\nlow,blue,y", ["size", "color", "y"]),
        ("0,1,2\n0.5,1.5,0\n2.5,3.5,1", ["0", "1", "2"]),
        ("2019,2020,grew\n" + "\n".join(f"{i},7,{'ab'[i % 2]}" for i in range(20)), None),
        (" x ,x,,x_2\n1,2,3,4\n5,6,7,8", ["x", "x_3", "column_3", "x_2"]),
    ],
)
def test_names(text, names):
    assert list(read(text).table) == (names or ["2019", "2020", "grew"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "1,250", "12"], [0.435, 1.25, 12]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["1 234,5", "1'000", "1\u00a0000\u00a0000"], [1234.5, 1000, 1e6]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["12,5 €", "−3 €", "4-"], [12.5, -3, -4]),
        (["12.3%", "100 %", "0"], [0.123, 1, 0]),
        (["1", " ", "?", "n/a", "-", "#DIV/0!", "None"], [1, *[NAN] * 6]),
        (["1,5E-3", "+2", "１２"], [0.0015, 2, 12]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(column_of(cells).table["x"], values)


@pytest.mark.parametrize(
    ("separator", "cells", "first"),
    [(";", ["1,234", "987"], 1.234), (",", ["1,234", "987"], 1234), (";", ["1.234", "9"], 1.234)],
)
def test_a_mark_that_reads_two_ways_is_named(separator, cells, first):
    dataset = column_of(cells, separator)
    assert dataset.table["x"].iloc[0] == first
    assert [n.columns for n in dataset.notices if n.kind == "ambiguous"] == [("x",)]


def test_other_columns_or_the_user_settle_the_mark():
    assert read("x;z\n1.234;0,5\n2.000;1,5").table["x"].tolist() == [1234, 2000]
    chosen = column_of(["1,234", "987"], decimal=".")
    assert chosen.table["x"].tolist() == [1234, 987]
    assert "two ways" not in said(chosen)


def test_a_word_among_many_numbers_is_missing_and_among_few_a_level():
    many = column_of([*range(30), "see note"])
    assert many.table["x"].isna().sum() == 1
    assert "“see note”; row 32" in said(many)
    assert list(column_of([0, 1, 2] * 9 + ["3+"]).table["x"].cat.categories) == [*"012", "3+"]


@pytest.mark.parametrize(
    ("cells", "option", "levels"),
    [
        (["EU", "NA", "APAC"], None, ["APAC", "EU", "NA"]),
        (["EU", "NA", "APAC"], True, ["APAC", "EU"]),
        (["male", "NA", "None"], None, ["None", "male"]),
        (["male", "NA", "None"], False, ["NA", "None", "male"]),
        (["YES", "NA", "NO"], None, ["NO", "YES"]),
    ],
)
def test_na_and_none(cells, option, levels):
    dataset = column_of(cells * 2, na_is_missing=option)
    assert list(dataset.table["x"].cat.categories) == levels
    assert option is False or "2 cells in “x”: “NA” read as" in said(dataset)


def test_spellings_of_a_label_are_one_level():
    dataset = column_of(["Yes", "yes ", "YES", "Yes", "No"])
    assert dataset.table["x"].tolist() == ["Yes"] * 4 + ["No"]
    assert "2 cells" in said(dataset)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-02", "2024-03-25"],
        ["2024-03-02T01:00:00+01:00", "2024-03-25 00:00"],
        ["2024/3/2", "2024/3/25"],
        ["02/03/2024", "25/03/2024"],
        ["3/2/24", "3/25/24"],
        ["02.03.2024", "25.03.2024"],
        ["2-Mar-24", "25-Mar-24"],
        ["March 2, 2024", "March 25, 2024"],
    ],
)
def test_dates(cells):
    dataset = column_of(cells)
    assert dataset.table["x"].tolist() == [pd.Timestamp(2024, 3, 2), pd.Timestamp(2024, 3, 25)]
    assert not dataset.notices


def test_dates_that_read_two_ways_are_named():
    assert "02 January 2024" in said(column_of(["01/02/2024", "03/04/2024"], ","))


def test_long_serial_numbers_stay_different():
    assert column_of([10**18 + i for i in range(9)]).table["x"].nunique() == 9


def test_an_accent_in_the_last_row_of_a_long_file():
    text = "city,y\n" + "Bern,0\n" * 40_000 + "Zürich,1\n"
    assert read(text).table["city"].iloc[-1] == "Zürich"


@pytest.mark.parametrize(("encoding", "city"), [("cp1251", "Казань"), ("cp932", "東京")])
def test_a_guessed_code_page_is_named_and_can_be_set(encoding, city):
    data = ("city,y\n" + f"{city},1\n" * 9).encode(encoding)
    assert [notice.kind for notice in read_table(data).notices] == ["encoding"]
    dataset = read_table(data, options=ReadOptions(encoding=encoding))
    assert (dataset.table["city"].iloc[0], dataset.notices) == (city, ())


def test_quotes_that_swallow_rows_are_reported():
    assert "row 2" in said(read('x,note\n1,"a\n2,b\n3,c"\n4,d\n5,d'))


def test_overrides():
    text = "a/b\nx/z\n1/é\n2/f".encode("mac-roman")
    options = ReadOptions(separator="/", encoding="mac-roman", header_row=2)
    assert read_table(text, options=options).table.to_dict("list") == {"x": [1, 2], "z": ["é", "f"]}
    assert len(read(CLEAN, header_row=0).table) == 5


def test_the_digest_follows_content_and_options():
    datasets = [
        read(CLEAN),
        read(CLEAN),
        read(CLEAN.replace("31", "32")),
        read(CLEAN, header_row=0),
    ]
    assert len({dataset.digest for dataset in datasets}) == 3


def test_the_sheet_with_the_table_is_chosen_and_another_can_be():
    rows = [line.split(",") for line in [HEADER, *ROWS]]
    data = saved(workbook(About=[["A trial"]], Data=rows, Codes=[["k", "v"], [1, 2]]))
    dataset = read_table(data)
    pd.testing.assert_frame_equal(dataset.table, read(CLEAN).table)
    assert dataset.reading.sheets == ("About", "Data", "Codes")
    assert list(read_table(data, options=ReadOptions(sheet="Codes")).table) == ["k", "v"]


def test_a_merged_label_belongs_to_each_of_its_rows():
    book = workbook(Data=[["site", "x"], ["a", 1], [None, 2], ["b", 3]])
    book["Data"].merge_cells("A2:A3")
    assert read_table(saved(book)).table["site"].tolist() == ["a", "a", "b"]


def test_parquet_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], "Int64"),
            "member": [True, None],
            "day": pd.to_datetime(["2024-01-01", "2024-01-02"], utc=True),
            "tags": [[1], [2, 3]],
        }
    )
    dataset = read_table(frame.to_parquet())
    assert [dataset.type_of(name) for name in dataset.table] == ["numeric", "categorical", "date"]
    assert dataset.table.isna().sum().tolist() == [1, 1, 0]
    assert "“tags”" in said(dataset)


def test_postal_codes_are_labels_and_padded_months_are_numbers():
    dataset = read_table(b"zip,month,y\n" + b"01234,01,a\n10001,11,b\n,07,a\n" * 5)
    assert dataset.table["zip"].cat.categories.tolist() == ["01234", "10001"]
    assert dataset.table["month"].head(3).tolist() == [1, 11, 7]


@pytest.mark.parametrize("stage", ["Reading the sheet", "Reading the columns"])
def test_reading_can_be_stopped_and_is_then_not_called_damage(stage):
    def stop(doing, fraction):
        if doing == stage:
            raise KeyboardInterrupt

    data = saved(workbook(cases=[line.split(",") for line in [HEADER, *ROWS]]))
    with reporting(stop), pytest.raises(KeyboardInterrupt):
        read_table(data)


def test_a_table_can_be_edited_and_shares_no_cell_with_its_frame():
    from_text = read(CLEAN).table
    from_text.loc[2, "age"] = 5
    assert from_text["age"].tolist() == [5, 45, 27, 52]
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
    from_frame = read_table(frame).table
    frame.loc[0, "x"] = 9
    assert from_frame["x"].tolist() == [1.5, 2.5]
