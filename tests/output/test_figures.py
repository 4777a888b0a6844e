"""Every label of a figure can be read, whatever the lab calls things and however large they are."""

import warnings
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from monitor.output.figures import lettering
from monitor.output.figures.data import draw_data
from monitor.output.figures.evidence import Panel, panels
from monitor.output.figures.style import styled
from monitor.output.view.write_up import write_up
from monitor.stats.drawings import Column, Interaction, Strips
from tests.support.lab import Lab

LONG = "the condition in which the familiar object was shown on the left side, version "


def data_panel(drawing):
    return Panel("scores", "", lambda axes: draw_data(axes, drawing, str))


def column(name, size=1.0):
    return Column(name, [size, 2 * size, 4 * size], [])


def assert_legible(panel):
    with styled():
        figure = panel.figure()
        FigureCanvasAgg(figure).draw()
        (axes,), texts = figure.axes, [t for legend in figure.legends for t in legend.get_texts()]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
            texts += [axis.label, *(text for at, text in ticks if low <= at <= high)]
        boxes = [(text.get_text(), text.get_window_extent()) for text in texts if text.get_text()]
    for words, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), words
    for (first, a), (second, b) in combinations(boxes, 2):
        assert not a.overlaps(b), (first, second)
    assert len({words for words, _ in boxes if len(words) > 12}) == sum(
        len(words) > 12 for words, _ in boxes
    )
    return [words for words, _ in boxes]


def test_long_names_and_millions_are_neither_cut_nor_overlapping(tmp_path):
    names = {"measure": LONG, "conditions": {"new": f"{LONG}A", "old": f"{LONG}B"}}
    prior = {"family": "normal", "scale": 1e6, "units": "raw"}
    lab = Lab(tmp_path, names=names, analysis={"prior": prior}, stopping={"min_n": 8})
    lab.add(*(1e6 + 1000 * k for k in range(10)))
    study = write_up(lab.desk)
    shown = [assert_legible(panel) for panel in panels(study.results[0], study.view)]
    assert len(shown) == 4 and "1,000,000" in shown[0]


@pytest.mark.parametrize("cells", [4, 7, 24])
def test_many_cells_with_long_names_stay_apart(cells):
    columns = [column(f"{LONG}{k}") for k in range(cells)]
    assert_legible(data_panel(Strips("", LONG, columns)))


def test_an_interaction_plot_has_a_line_of_cell_means_for_each_level():
    lines = {f"{LONG}{k}": [column("", k), column("", 2 * k)] for k in range(1, 7)}
    panel = data_panel(Interaction("", "rt", "load", ("low", "high"), lines))
    assert {"low", "high", "load"} <= set(assert_legible(panel))
    with styled():
        means = [bars.lines[0].get_ydata() for bars in panel.figure().axes[0].containers]
    assert len(means) == 6 and list(means[2]) == pytest.approx([7, 14])


def test_the_overrun_is_drawn_after_the_stop_even_when_members_were_excluded(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 6})
    lab.add(2, 2.5, 1.5, 2.2, 0.2, 3, 1, 2)
    for id in ("p1", "p2", "p4"):
        lab.exclude(id, "fussy")
    study = write_up(lab.desk)
    with styled():
        axes = list(panels(study.results[0], study.view))[1].figure().axes[0]
    drawn = {line.get_label(): list(line.get_xdata()) for line in axes.lines}
    assert (drawn["Stop"], drawn["Corrected"], drawn["Overrun"]) == ([6], [6], [6, 7, 8])


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_chinese_and_japanese_are_drawn_with_an_installed_font(format):
    if "U+" in lettering.label("新奇なじみ", 20):
        pytest.skip("no font for Chinese and Japanese is installed")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each box that it draws
        _, note = data_panel(Strips("", "注视时间", [column("新奇"), column("なじみ")])).file(
            format
        )
    assert note is None


def test_a_character_that_no_font_has_gives_a_message_and_no_box():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        drawn, note = data_panel(Strips("", "time", [column("\U0003fff0")])).file("svg")
    assert b"[U+3FFF0]" in drawn and "Install a font" in note
