"""The report, as Chromium shows it."""

import html
import json
import math
import os
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.provers.figures import PlotFigure, Series
from certgen.report.drawing import draw_plot
from certgen.report.html import _prose

EXAMPLES = Path(__file__).parents[2] / "examples"
FAULTS = ("fetched", "overflows", "clipped", "scripts", "brokenLinks")
PROBE = """<script>addEventListener("load", () => document.body.textContent = JSON.stringify({
    text: document.body.innerText,
    fetched: performance.getEntriesByType("resource").length,
    overflows: document.documentElement.scrollWidth > innerWidth,
    clipped: [...document.querySelectorAll(".formula")].some(f => f.scrollWidth > f.clientWidth),
    scripts: document.scripts.length - 1,
    brokenLinks: [...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length,
    chainLines: [...document.querySelectorAll(".chain a")].map(
        a => document.getElementById(a.hash.slice(1)).textContent),
    fractionsStack: [...document.querySelectorAll("mfrac")].map(f =>
        f.children[0].getBoundingClientRect().top < f.children[1].getBoundingClientRect().top),
    drawings: [...document.querySelectorAll("svg")].filter(svg => svg.getBBox().width > 50).length,
}))</script>"""


def in_browser(page, scratch):
    """The page allows no script, so a copy without that rule carries the probe."""
    text, count = re.subn(r'<meta http-equiv="Content-Security-Policy".*', "", page.read_text())
    assert count == 1
    (scratch / "probed.html").write_text(text + PROBE)
    command = [
        *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *["--no-sandbox"] * (os.geteuid() == 0),
        *(f"--user-data-dir={scratch}/profile", "--dump-dom", (scratch / "probed.html").as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert not any(seen[fault] for fault in FAULTS)
    return seen


def test_a_solvers_report(emit, tmp_path):
    certificate = emit(EXAMPLES / "poisson.c", instance={"n": 16})
    seen = in_browser(certificate.folder / "report.html", tmp_path)
    assert "does not show that Coq has checked anything" in seen["text"]
    assert "proved" not in seen["text"]
    assert all(condition in seen["text"] for condition in certificate.claim("poisson").conditions)
    assert "for n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}16 and all inputs" in seen["text"]
    assert "exact real arithmetic" in seen["text"]
    assert seen["fractionsStack"] == [True]
    assert any("*= factor" in line for line in seen["chainLines"])
    assert seen["drawings"] >= 1


def test_a_stencils_report_shows_users_text_as_text(emit, tmp_path):
    markup = "</pre><script>alert(1)</script><img src=x> {{ 7*7 }}"
    certificate = emit((EXAMPLES / "velocity.c").read_text() + f"// {markup}\n")
    seen = in_browser(certificate.folder / "report.html", tmp_path)
    assert markup in seen["text"]
    assert _prose("<b> & `a <i> b`") == "&lt;b&gt; &amp; <code>a &lt;i&gt; b</code>"
    assert "the constant of dt^4 is 1/30" in seen["text"]
    assert seen["drawings"] == 2


def test_a_long_claim_about_the_machine_fits_and_is_explained(emit, tmp_path):
    seen = in_browser(emit(EXAMPLES / "heat_rounded.c").folder / "report.html", tmp_path)
    assert "\\machine is the number that IEEE-754 execution leaves" in seen["text"]
    assert "for all sizes and inputs" in seen["text"]
    assert "exact real arithmetic" not in seen["text"]


@pytest.mark.parametrize("logarithmic", [False, True])
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=5))
def test_a_plot_stays_inside_its_box(logarithmic, points):
    figure = PlotFigure("", "", "", (Series("", tuple(points)),), logarithmic, logarithmic)
    plot = draw_plot(figure)
    left, right, top, bottom = plot.box
    assert all(left <= x <= right and top <= y <= bottom for x, y in plot.curves[0])
    assert 1 <= len(plot.x_ticks) <= 12
    assert all(math.isfinite(float(label)) for _, label in plot.y_ticks)
