import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from tabletop import AB

import hedgerow
from hedgerow.plots.charts import Chart
from hedgerow.plots.rules import column_links

RNG = np.random.default_rng(0)
COLUMNS = {
    "heavy tail": RNG.pareto(0.7, 3000),
    "both tails": RNG.standard_cauchy(3000),
    "spike": RNG.exponential(1000, 3000).round() * (RNG.random(3000) < 0.2),
    "one outlier": np.append(RNG.normal(10, 3, 2999), 1e9),
    "two values": RNG.integers(2, size=3000),
    "tiny": RNG.normal(0, 1e-9, 3000),
    "far from zero": RNG.normal(1.7e12, 1e3, 3000).round(),
}


def assert_readable(figure):
    """No label is cut off by the figure's edge, or lies on another."""
    FigureCanvasAgg(figure).draw()
    texts = list(figure.texts)
    for ax in figure.axes:
        low, high = sorted(ax.get_xlim())
        texts += [*ax.texts, ax.xaxis.label, ax.yaxis.label]
        texts += [tick for tick in ax.get_xticklabels() if low <= tick.get_position()[0] <= high]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts]
    boxes = [(text, box) for text, box in boxes if text]
    assert boxes
    for text, box in boxes:
        assert figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1), text
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


def chart_of(values, **options):
    return Chart.of("x", {"": hedgerow.learn({"x": values}, **options)})


def test_every_plot_is_readable(weather, rules, every_rule, changes):
    explanation = rules.filter(min_length=3).explain(0, weather)
    for figure in (
        rules.words.plot(),
        rules.words.plot_convergence("temp", "humid"),
        rules[:20].plot(),
        every_rule.plot(),
        every_rule.plot("network"),
        explanation.plot(),
        changes.plot("temp", "origin"),
    ):
        assert_readable(figure)


@pytest.mark.parametrize("method", ["tuned", "uniform", "quantile", "hedge"])
def test_hard_columns_are_readable(method):
    assert_readable(hedgerow.learn(COLUMNS, method=method).plot())


@pytest.mark.parametrize("name", ["heavy tail", "both tails", "one outlier"])
def test_tails_leave_every_word_room(name):
    chart = chart_of(COLUMNS[name], method="quantile", terms=5)
    widths = [np.ptp(chart.axis.place(curve.values)) for curve in chart.strips[0].curves]
    assert min(widths) > 0.04
    assert "of rows off the chart" in chart.note


def test_a_spike_does_not_flatten_the_rest():
    chart = chart_of(COLUMNS["spike"])
    assert np.sort(chart.strips[0].histogram.heights)[-2] > 0.5
    assert "tallest bar (cut) holds 8" in chart.note


def test_whole_numbers_make_no_comb():
    heights = chart_of(np.tile(np.arange(60), 10)).strips[0].histogram.heights
    assert np.ptp(heights[:-1]) < 1e-9


def test_curves_are_the_words(rules):
    partition, [ax] = rules.words["temp"], rules.words.plot("temp").axes
    values = np.linspace(*ax.get_xlim(), 50)
    degrees = rules.words.degrees(dict.fromkeys(rules.words.columns, values))
    for name, line in zip(partition.names, ax.lines, strict=True):
        drawn = np.interp(values, *line.get_data())
        assert drawn == pytest.approx(degrees[f"temp is {name}"].to_numpy())


def test_a_strip_for_each_level():
    chart = chart_of(COLUMNS["tiny"], method="hedge", levels=2)
    levels = [{curve.term.level for curve in strip.curves} for strip in chart.strips]
    assert levels == [{0}, {1}, {2}]


def test_loaded_words_take_their_histogram_from_a_table(weather, rules):
    words = hedgerow.Words.load(rules.words.to_dict())
    assert not words.plot("temp").axes[0].patches
    assert words.plot("temp", table=weather).axes[0].patches
    with pytest.raises(hedgerow.HedgerowError, match="no search to plot"):
        words.plot_convergence()


def test_plots_draw_on_given_axes(rules, changes):
    figure = Figure()
    axes = figure.subplots(5)
    assert rules.words.plot(["temp", "humid"], ax=axes[:2]) is figure
    assert rules.plot("network", ax=axes[2]) is figure
    assert all(ax.has_data() for ax in axes[:3]) and len(figure.axes) == 5
    changes.plot("temp", "dewp", ax=axes[3])
    assert [ax.get_title("left") for ax in figure.axes[5:]] == ["temp", "dewp"]
    with pytest.raises(hedgerow.HedgerowError, match="3 panels"):
        rules.words.plot("temp", "dewp", "humid", ax=axes[:2])


def test_the_network_counts_rules_between_columns():
    rules = hedgerow.mine_degrees([[1, 1, 0], [0, 1, 1]], ["a", "b", "a"], min_confidence=0.9)
    names, links = column_links(rules.rule_set)
    assert (names, links.tolist()) == (["a", "b"], [[0, 2], [0, 0]])


@pytest.mark.parametrize("kind", ["scatter", "network"])
def test_no_rules_make_an_empty_plot(rules, kind):
    figure = rules[:0].plot(kind)
    figure.savefig(io.BytesIO())
    assert "0 rules" in figure.axes[0].get_title("left")


def test_a_misspelt_name_gets_a_suggestion(rules, changes):
    for plot in (rules.words.plot, rules.words.plot_convergence, changes.plot):
        with pytest.raises(hedgerow.HedgerowError, match="Did you mean 'temp'"):
            plot("tmep")


def test_a_notebook_can_show_a_figure(rules):
    assert rules.plot()._repr_png_().startswith(b"\x89PNG")


def test_several_panels_fit_into_axes_that_were_placed_by_hand():
    figure = Figure()
    hedgerow.learn(AB).plot(ax=figure.add_axes((0.5, 0.1, 0.4, 0.3)))
    boxes = np.array([ax.get_position().get_points() for ax in figure.axes[1:]])
    assert len(boxes) == 3 and (boxes.min(axis=(0, 1)) >= [0.499, 0.099]).all()
    assert (boxes.max(axis=(0, 1)) <= [0.901, 0.401]).all()
