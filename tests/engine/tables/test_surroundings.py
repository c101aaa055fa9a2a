"""Separators, and what tools write above, beside and below a table."""

import json
from random import Random

import pytest

from noisescope.engine.errors import InputError
from noisescope.engine.tables import Pasted, TableOptions, read_table, split_unit
from support.containers import delimited, xlsx

XY = frozenset("xy")
VOTE_NAMES = frozenset({"judge", "winner", "loser", "status", "duration"})
BODY = [[str(x), str(1 + 2 * x)] for x in range(1, 7)]
VOTES = [["ann", "Tea", "Milk"], ["ann", "Milk", "Cola"], ["bob", "Tea", "Cola"]]


def body(separator=","):
    return delimited(BODY, separator)


def read(text, expected=XY, **options):
    table = read_table(Pasted(text), TableOptions(**options), expected=expected)
    return table.columns, [[(cell or "").strip() for cell in row] for row in table.frame.rows()]


def settings(count, separator=","):
    return "".join(f"Gain of stage {n}{separator}{n}.5\n" for n in range(count))


def prose(count, mark=""):
    return "".join(
        f"{mark}On day {n}, we weighed it; then, as before, dried it\n" for n in range(count)
    )


@pytest.mark.parametrize("expected", [VOTE_NAMES, frozenset()])
@pytest.mark.parametrize("note", ['"Batch:4;Form:7;"', "Batch:4;Form:7;", '"a|b\tc;d"'])
@pytest.mark.parametrize("more", ["", ",Approve,Reject"])
def test_other_separators_in_a_cell_and_short_rows(expected, note, more):
    rows = "".join(f"{','.join(vote)},{note}\n" for vote in VOTES)
    columns, found = read(f"judge,winner,loser,note{more}\n{rows}", expected)
    assert columns[:4] == ["judge", "winner", "loser", "note"]
    assert [row[:4] for row in found] == [[*vote, note.strip('"')] for vote in VOTES]


def test_rows_of_many_lengths():
    rows = [["ann", *"abcdefg"[: 1 + n % 7]] for n in range(21)]
    columns, found = read(delimited([["who", *(f"place {n}" for n in range(7))], *rows]))
    assert len(columns) == 8
    assert [list(filter(None, row)) for row in found] == rows


def test_a_table_quoted_in_a_cell_does_not_choose_the_separator():
    answer = "Sums:\n" + "| 1 | 2 | 3 |\n" * 30
    assert read(delimited([["who", "text"], ["ann", answer], ["bob", answer]]))[0] == [
        "who",
        "text",
    ]


def test_the_separator_can_be_chosen():
    assert read("t~v\n" + body("~"), separator="~") == (["t", "v"], BODY)
    assert read("a;b,c\n1;2,3\n4;5,6\n", separator=",")[0] == ["a;b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        prose(12_000, "# ") + "# t v\n" + body(" "),
        prose(300, "#") + "t,v\n" + body(),
        prose(40, "% ") + "% t\tv\n" + body("\t"),
        prose(40, "// ") + "t;v\n" + body(";"),
        prose(40, "; ") + "t v\n" + body(" "),
        prose(40, "! ") + "! t v\n!\n" + body(" "),
        prose(3, "# ") + "# t,v\n" + body(),
        '# Size, "5 inch\nt,v\n' + body(),
        prose(60) + "\nData:   t    v\n" + body(" "),
        prose(60) + "t\tv\n" + body("\t"),
        prose(60) + "t,v\n" + body(),
        'From "A Study of\nThings", 1962\nModel: y = a + b * x\n a 1.0 0.1\n b 2.0 0.1\n\nt v\n'
        + body(" "),
        "Model,DS1\n" + settings(400) + "t,v\n" + body(),
        "Model,DS1\nOperator,Kim\nt,v\n" + body(),
        "Model,DS1\nOperator,Kim\nt,v\ns,mV\n" + body(),
        "Model;DS1\n" + settings(9, ";") + "\n[Data]\nt;v\n" + body(";"),
        settings(20, ": ") + "t\tv\n" + body("\t"),
        settings(20, "=") + "t,v\n\n" + body(),
        "Scope,4711\nSegments,1,SegmentSize,6\nSegment,TrigTime,Since\n#1,21 Mar 1990 9:37:08,0\nt,v\n"
        + body(),
        "Model,DS1\nAxes,X,Y\nGain,5\n\nt,v\n" + body(),
        "Gain,Offset\n5,0\nt,v\n" + body(),
        "Channel,Gain\n1,10\n2,20\n\nt,v\n" + body(),
        "#a\n#b\n#t v\n" + body(" "),
        "t v\nSweep number 1 of 1\n" + body(" "),
        "t,v\n" + body() + "END",
        "t v\n--- ---\n" + body(" "),
        "t,v\n" + body() + "\nSource: the lab, its notebook, page 4\n",
        "t v\n" + body(" ") + "End of the second run\n",
        "t v\n" + body(" ").replace("3 7", "# the lamp was changed\n3 7"),
        "t,v\n" + body().replace("3,7", "# new lamp, new cell, same water\n3,7") + "# end",
    ],
    ids=lambda text: text[:12],
)
def test_a_table_of_numbers_is_found_whatever_surrounds_it(text):
    assert read(text) == (["t", "v"], BODY)


@pytest.mark.parametrize(
    "above",
    [prose(40, "# "), prose(40), "Model DS1\nGain 5\nOffset 0\nProbe 10\n", "A run on Monday\n"],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_what_is_above_a_table_without_a_header_does_not_name_its_columns(above, separator):
    assert read(above + body(separator)) == (["Column 1", "Column 2"], BODY)


@pytest.mark.parametrize("first", [["control", "3"], ["0", "too low"], ["n/a", "n/a"], ["0", ""]])
def test_a_first_row_without_numbers_stays_in_the_table(first):
    assert read(delimited([["dose", "effect"], first, *BODY])) == (
        ["dose", "effect"],
        [first, *BODY],
    )


def test_settings_as_wide_as_a_table_of_named_samples():
    rows = [["Sample", "t", "v"], *([f"S{t}", t, v] for t, v in BODY)]
    assert read("Operator,Kim,\nGain,450,nm\nOffset,3,V\n" + delimited(rows)) == (rows[0], rows[1:])


def test_a_flag_or_a_comment_after_space_separated_values_shifts_nothing():
    _, rows = read("t v\n" + body(" ").replace("3 7", "3 7 e").replace("4 9", "4 9 # odd"))
    assert [row[:2] for row in rows] == BODY
    with pytest.raises(InputError, match="row 4 has more values"):
        read("t v\n" + body(" ").replace("3 7", "3 e 7"))


def test_settings_above_a_sheet_and_how_it_is_said(write):
    rows = [["Model", "DS1"], *([f"Gain {n}", n] for n in range(50)), ["t", "v"], *BODY]
    table = read_table(write(xlsx({"A": rows})))
    assert (table.columns, table.rows[0]) == (["t", "v"], 53)
    assert table.notes == ("Skipped rows 1 to 51: text above the table.",)


@pytest.mark.parametrize(
    "above", [prose(400, "# "), prose(400), settings(90), "# judge,winner\n"], ids=len
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_votes_below_a_long_preamble(above, separator):
    rows = [["judge", "winner", "loser"], *VOTES]
    assert read(above + delimited(rows, separator), VOTE_NAMES) == (rows[0], VOTES)


def test_names_that_start_like_comments_are_names():
    rows = [["#1", "#2"], ["# of clicks", "#ff0000"], ["#2", "# of clicks"], ["%", "#1"]]
    assert read(delimited([["winner", "loser"], *rows]), VOTE_NAMES)[1] == rows
    assert read("# of cases,v\n" + body())[0] == ["# of cases", "v"]


QUALTRICS = [
    ["StartDate", "Status", "Duration (in seconds)", "ResponseId", "Q1"],
    ["Start Date", "Response Type", "Duration (in seconds)", "Response ID", "Tea or milk?"],
    [json.dumps({"ImportId": key}) for key in ("startDate", "status", "duration", "_id", "QID1")],
]


@pytest.mark.parametrize("height", [2, 3])
@pytest.mark.parametrize("header_row", [None, 1])
def test_qualtrics_header_rows_become_one(height, header_row):
    rows = [[f"2026-03-0{n} 10:00:00", "IP Address", f"6{n}", f"R_{n}", "Tea"] for n in (1, 2, 3)]
    text = delimited([*QUALTRICS[:height], *rows])
    assert read(text, VOTE_NAMES, header_row=header_row) == (
        [*QUALTRICS[0][:4], "Q1: Tea or milk?"],
        rows,
    )
    assert read_table(Pasted(text)).find("q1") == "Q1: Tea or milk?"


def test_surveymonkey_header_rows_become_one():
    text = (
        "Respondent ID,Collector ID,Tea or milk?,Which is better?,\n,,Response,A vs B,B vs C\n"
        "11,7,Tea,A,C\n12,7,Milk,B,C\n"
    )
    columns, rows = read(text, VOTE_NAMES)
    assert columns[2:] == ["Tea or milk?", "Which is better?: A vs B", "Which is better?: B vs C"]
    assert [row[0] for row in rows] == ["11", "12"]


def test_a_loggers_four_header_rows():
    text = (
        '"TOA5","Roof","CR1000","4711","Std.32","CPU:a.CR1","99","Hourly"\n'
        '"TIMESTAMP","RECORD","AirT","RH"\n"TS","RN","Deg C","%"\n"","","Avg","Smp"\n'
    ) + "".join(f'"2026-01-01 0{n}:00:00",{n},2{n}.5,6{n}.1\n' for n in range(5))
    columns, rows = read(text)
    assert (columns, len(rows)) == (["TIMESTAMP", "RECORD", "AirT", "RH"], 5)


def test_unquoted_decimal_commas_do_not_cost_the_header():
    with pytest.raises(InputError, match="row 2 has more values"):
        read("t,v\n1,2,5\n2,4,5\n3,6,5\n")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Time taken (s)", ("Time taken", "s")),
        ("rt[ms]", ("rt", "ms")),
        ("(s)", ("(s)", "")),
        ("f(x) mean", ("f(x) mean", "")),
    ],
)
def test_a_unit_is_split_from_a_name(name, parts):
    assert split_unit(name) == parts


def test_a_column_is_found_without_its_unit_unless_that_is_ambiguous():
    table = read_table(Pasted("Time (s),Mass [g],Mass [kg]\n1,2,3\n4,5,6\n"))
    assert table.find("time") == "Time (s)"
    with pytest.raises(InputError, match="no column “Mass”"):
        table.find("Mass")


POOLS = [
    ["A", "B", "C"],
    ["1", "2", "3"],
    ["Essay 1", "Essay 10"],
    ["007", "NA", "x y", "12"],
    ["#1", "@bob", "% cover"],
    ["a, b", "c; d", "e|f"],
    ["1.5", "2.25", "", "n/a"],
    ["2024-01-02", "2024-01-03 10:00"],
    ["1,5", "2,25", "3"],
    ["", "", "note"],
]


@pytest.mark.parametrize(
    "header", [["judge", "winner", "loser", "t", "n"], ["who", "p", "q", "r", "s t"]]
)
def test_no_row_of_an_ordinary_table_is_taken_for_what_surrounds_it(header):
    random = Random(0)
    for _ in range(150):
        pools = [*random.choices(POOLS[:6], k=2), *random.choices(POOLS, k=random.randint(1, 3))]
        rows = [[random.choice(pool) for pool in pools] for _ in range(random.choice([3, 12, 40]))]
        text = delimited([header[: len(pools)], *rows], random.choice(",;\t|"))
        assert read(text, VOTE_NAMES) == (header[: len(pools)], rows)


@pytest.mark.parametrize("top", ["", "Plate 7\n\n"])
@pytest.mark.parametrize("controls", [3, 6])
def test_named_controls_above_the_numbers_do_not_cost_the_header(write, top, controls):
    rows = [f"vehicle,{97 + n}" for n in range(controls)] + [f"{n}.5,{90 - n}" for n in range(24)]
    table = read_table(write(top + "\n".join(["Amount,Signal", *rows])))
    assert (table.columns, len(table.frame)) == (["Amount", "Signal"], controls + 24)
