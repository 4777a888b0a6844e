"""Files as particular programs write them."""

import datetime
import json

import pytest
import xlwt

from monitor.read import table as tables
from monitor.read.growing import ends_in_value, finished_rows
from monitor.read.table import Needs, Unreadable, read_table
from tests.support.tables import NEEDS, PLAIN, ods, xls, xlsx


def read(content, *columns, **needs):
    data = content.encode() if isinstance(content, str) else content
    return read_table(data, "a.txt", Needs(columns, **needs))


def cells(table, name):
    return [table[name].text(row) for row in range(len(table))]


def suspected(table):
    return {problem.rows[0]: problem.cause for problem in table.suspects.values()}


def test_qualtrics_headers_go_and_its_previews_and_spam_are_suspected():
    download = (
        'StartDate,Status,ResponseId,Q1\nStartdatum,Typ,Antwort-ID,"Wie\nviel?"\n'
        '"{""ImportId"":""startDate""}",{},{},{}\n2024,Survey Preview,R_1,1\n2024,8,R_2,2\n'
        "2024,IP Address,R_3,5\n"
    )
    table = read(download * 2, "Q1")
    assert cells(table, "Q1") == ["1", "2", "5"] * 2
    assert suspected(table) == dict.fromkeys([4, 5, 10, 11], "preview")
    assert suspected(read("Status,Q1\nSpam,1\nIP Address,2\n", "Q1")) == {2: "preview"}


def test_columns_that_qualtrics_has_too_prove_nothing():
    table = read("id,x,ResponseID,Status\np,11,1,1\nq,12,2,2\n", "id", "x")
    assert len(table) == 2 and not table.suspects


def test_habit2_gives_its_first_table_and_doubts_a_row_that_has_slipped():
    rows = "a,s,900,L,0,900,900\na,s,0\na,big,red,900,L,0,900,900\n"
    table = read(f"SubjectID,Stim,TotalLook,Looks\n{rows}\nTrial,Look\n1,2\n", "TotalLook")
    assert cells(table, "TotalLook")[:2] == ["900", "0"] and len(table) == 3
    assert list(table.faults) == [2]


@pytest.mark.parametrize("large", [tables.LARGE, 0])
def test_pygazes_messages_are_not_samples_but_a_cut_sample_is_a_fault(monkeypatch, large):
    monkeypatch.setattr(tables, "LARGE", large)
    body = "TimeStamp\tEvent\tX\tY\n1\tstart\n2\t\t7\t3\nMSG\t3\tgo\n4\t\t8\n5\t\t9\t3\n"
    table = read("pygaze initiation report start\n" + body, "X", numeric=("X",))
    assert cells(table, "X") == ["7", "8", "9"] and list(table.faults) == [1]
    assert len(read(body, "X", format="pygaze")) == 3 and len(read(body, "X").faults) == 3


def test_a_datavyu_cell_counts_once_however_many_frames_it_lasts():
    frames = ["1,0,99,l"] * 3 + [",,,", "2,150,180,r", "3,181,250,r", "3,181,250,r"]
    text = "nFrame,time,look.ordinal,look.onset,look.offset,look.side,\n" + "".join(
        f"{n + 1},{33 * n},{cell},\n" for n, cell in enumerate(frames)
    )
    times = ("look.onset", "look.offset")
    assert cells(read(text, *times, values=times), "look.offset") == ["99", "", "180", "250"]
    assert len(read(text, "look.side", values=("look.side",))) == len(frames)


def test_overlapping_datavyu_cells_are_not_told_apart_by_frame():
    times = ("look.onset", "trial.onset")
    with pytest.raises(Unreadable, match="several Datavyu columns"):
        read("nFrame,time,look.onset,trial.onset\n1,0,5,0\n", *times, values=times)


def test_a_run_in_psychopys_pilot_mode_is_suspected_whole():
    table = read("rt,piloting,\n1,True,\n2,,\n3,False,\n4,,\n", "rt")
    assert suspected(table) == {2: "pilot-run", 3: "pilot-run"}


def test_ibex_lines_are_named_by_the_comments_above_them():
    text = (
        "#\n# Results on Monday\n# Columns below this comment are as follows:\n"
        "# 1. Time.\n# 2. Value.\n# 3. Comments.\n1,Start,NULL\n"
        "# 3. item.\n# 4. Comments.\n2,a%2C b,i1,NULL\n3,7,i2,so,so\n"
        "# 3. Comments.\n4,End,NULL\n"
        "# The lines below this comment are in groups of 2.\n"
        "# Line 1:\n#     Col. 1: Time.\n#     Col. 2: Value.\n"
        "# Line 2:\n#     Col. 1: Time.\n#     Col. 2: item.\n5,8\n6,i3\n7,9\n"
    )
    table = read(text, "Value", "item")
    assert cells(table, "Value") == ["Start", "a, b", "7", "End", "8", "", "9"]
    assert cells(table, "item") == ["", "i1", "i2", "", "", "i3", ""]
    assert [problem.rows for problem in table.faults.values()] == [(11,)]


@pytest.mark.parametrize("together", ["\n".join, lambda runs: f"[{','.join(runs)}]"])
def test_a_jatos_run_states_its_id_once_and_one_without_is_nobody_elses(together):
    runs = [[{"url": {"id": "p"}}, {"x": 1}], [{"x": 2}], [{"x": 3}, {"url": {"id": "q"}}]]
    table = read(together(list(map(json.dumps, runs))), "url.id", "x", id="url.id")
    assert cells(table, "url.id") == ["p", "p", "list 2 with no id", "q", "q"]
    assert suspected(table) == {3: "no-id"}


def test_json_text_within_json_gives_columns():
    assert cells(read(json.dumps([{"r": '{"Q0": 4}'}, {"t": 1}]), "r.Q0"), "r.Q0") == ["4", ""]


def odd_xlsx():
    def change(sheet):
        sheet["A2"].number_format, sheet["C2"].number_format = "000", "0.0%"
        sheet.merge_cells("A2:A3")
        sheet.row_dimensions[4].hidden = True

    time = datetime.time(0, 1, 2, 500_000)
    return xlsx(change, data=[NEEDS.columns, [7, "a", 0.29], [None, time, 1], ["q", "a", 1]])


def odd_xls():
    def change(sheet):
        sheet.write_merge(1, 2, 0, 0, 7, xlwt.easyxf(num_format_str="000"))
        sheet.write(1, 2, 0.29, xlwt.easyxf(num_format_str="0.0%"))
        sheet.write(2, 1, 62.5 / 86400, xlwt.easyxf(num_format_str="mm:ss.0"))
        sheet.row(3).hidden = True

    return xls(change, data=[NEEDS.columns, [7, "a"], [None, "a"], ["q", "a", 1]])


def odd_ods():
    a = "<t:table-cell><x:p>a</x:p></t:table-cell>"
    rows = [
        '<t:table-row><t:table-cell t:number-rows-spanned="2" o:value-type="float" o:value="7">'
        f'<x:p>007</x:p></t:table-cell>{a}<t:table-cell o:value-type="percentage" o:value="0.29"/>',
        "<t:table-row><t:covered-table-cell/>"
        '<t:table-cell o:value-type="time" o:time-value="PT00H01M02.5S"/>',
        '<t:table-row t:visibility="collapse"><t:table-cell><x:p>q</x:p></t:table-cell>'
        f'{a}<t:table-cell o:value-type="float" o:value="1"/>',
    ]
    return ods(data=[NEEDS.columns, *(row + "</t:table-row>" for row in rows)])


@pytest.mark.parametrize("book", [odd_xlsx, odd_xls, odd_ods])
def test_workbooks_agree_on_percentages_times_merged_ids_and_hidden_rows(book):
    table = read(book(), *NEEDS.columns)
    assert cells(table, "id") == ["007", "007", "q"] and suspected(table) == {4: "hidden-row"}
    assert table["rt"].numbers()[0] == 0.29 and table["rt"].is_percent
    assert table["cond"].numbers()[1] == 62.5


def test_rows_that_a_filter_hides_are_data():
    def change(sheet):
        sheet.auto_filter.ref = "A1:C3"
        sheet.auto_filter.add_filter_column(0, ["p"])
        sheet.row_dimensions[3].hidden = True

    table = read(xlsx(change, data=[NEEDS.columns, ["p", "a", 1], ["q", "a", 2]]), "id")
    assert len(table) == 2 and not table.suspects


def test_formulas_over_their_own_columns_are_suspected_whatever_their_label():
    rows = [["id", "a", "b"], ["p", 3, 1], ["q", 5, 1], ["Sr", "=AVERAGE(B2:B3)", "=SUM(C2:C3)"]]
    rows.append(["r", "=AVERAGE(B2:B3)", 1])
    table = read(xlsx(data=rows), "id", "a", "b", id="id", values=("a", "b"))
    assert suspected(table) == {4: "summary-row"}


@pytest.mark.parametrize(
    ("word", "encoding"), [("练习", "gbk"), ("Übung", "mac-roman"), ("проба", "cp1251")]
)
def test_a_word_of_the_plan_shows_that_the_encoding_is_another(word, encoding):
    data = f"phase,rt\n{word},1\nmain,2\n".encode(encoding)
    with pytest.raises(Unreadable, match=f"data.encoding to {encoding}") as caught:
        read(data, "phase", words=(word,))
    assert caught.value.problem.key == "data.encoding"
    assert read(data, "phase", words=(word,), encoding=encoding)["phase"].text(0) == word
    assert len(read("phase,rt\nZoë,1\n".encode("cp1252"), "phase", words=(word,))) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-16-le"])
def test_a_growing_file_has_finished_rows_and_may_end_in_a_value(encoding):
    whole, cut = PLAIN.encode(encoding), (PLAIN + "\u0a41\u4100,old,16").encode(encoding)
    assert finished_rows(cut) == finished_rows(cut[:-1]) == whole
    assert ends_in_value(cut) and not ends_in_value(whole)
    assert not ends_in_value((PLAIN + 'p,old,"16"').encode(encoding))


def test_a_workbook_or_a_first_line_has_no_finished_rows():
    book = xlsx(data=[["a"]])
    assert finished_rows(book) is None and finished_rows(b"id,co") is None
    assert not ends_in_value(book) and not ends_in_value(b"")
