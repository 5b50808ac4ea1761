"""The report's page, in Chromium."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

import tamis


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.driver.get(path.as_uri())
        self.settle()

    def settle(self):
        """Waits until every chart is drawn, and checks that the console is clean and nothing was fetched."""
        script = "return [...document.querySelectorAll('.plot')].every(plot => plot.querySelector('.main-svg'))"
        WebDriverWait(self.driver, 60, 0.05).until(lambda driver: driver.execute_script(script))
        assert self.driver.get_log("browser") == []
        assert self.driver.execute_script("return performance.getEntriesByType('resource')") == []

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
        return self.driver.execute_script(script, selector)


@pytest.fixture(scope="module")
def browser():
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        (pytest.fail if os.environ.get("TAMIS_REQUIRE_BROWSER") else pytest.skip)("Chromium or its driver is missing")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,900"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        yield Browser(driver)


def test_every_section_is_drawn_and_explained(browser, prepared):
    browser.open(prepared / "report.html")
    assert len(browser.find("section")) == len(browser.find("section > h2 + p.guide")) == 14
    assert len(browser.find(".js-plotly-plot")) >= 18
    assert len(browser.find(".tree .node")) == 15
    Select(browser.find("select")[0]).select_by_visible_text("district")
    assert any(text.startswith("X is district") for text in browser.texts(".venn + p"))


def test_columns_sort_search_and_open(browser, prepared):
    browser.open(prepared / "report.html")
    browser.find("table.columns th")[0].click()
    names = browser.texts("tr.row .name")
    assert len(names) == 13
    assert names == sorted(names)
    browser.find("table.columns th")[3].click()
    assert browser.texts("tr.row .name")[0] == "area"
    browser.find("input")[0].send_keys("YEAR")
    assert browser.texts("tr.row .name") == ["year_built"]
    browser.find("tr.row")[0].click()
    browser.settle()
    assert len(browser.find("tr.details .js-plotly-plot")) == 3


def test_a_profile_has_the_sections_that_need_no_target(browser, shell, houses_csv):
    shell.run("profile", houses_csv, "-o", "page.html")
    browser.open(shell.folder / "page.html")
    assert browser.texts("h2") == ["Summary", "Columns", "Outliers", "Gaps", "Correlation"]


def test_a_comparison_is_drawn_and_its_names_stay_text(browser, houses, tmp_path):
    rows = houses.rename(columns={"area": "<b>area</b>"})
    tamis.compare(rows[rows["rooms"] < 3], rows[rows["rooms"] >= 3]).save(tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    assert browser.texts("h2") == ["Columns", "Telling the rows apart", "Distributions"]
    assert "<b>area</b>" in browser.texts("td")


def odd_tables():
    rng = np.random.default_rng(0)
    x, side = rng.normal(size=300), np.arange(300) % 2
    markup = "<b>x</b>&lt;</script><!--<img src=x>%{x}"
    yield (
        "markup",
        {
            markup: np.where(side, markup, "plain"),
            f"<i>{markup}": np.where(rng.random(300) < 0.1, np.nan, x),
            "y": np.where(side + x > 0.5, markup, "<a href=x>no</a>"),
        },
    )
    yield "long", {"很长的名字" * 200: x, "n" * 5000: side, "y": x + side + rng.normal(size=300)}
    yield "classes", {"x": x, "when": pd.date_range("2020", periods=300), "y": (x * 4).round().astype(str) + "c"}
    yield "huge", {"x": x * 1e300, "tiny": rng.normal(size=300) * 1e-300, "y": (x + rng.normal(size=300)) * 1e200}
    yield "few", {"x": x[:8], "y": x[8:16]}


@pytest.mark.parametrize(
    ("name", "columns"), list(odd_tables()), ids=lambda each: each if isinstance(each, str) else ""
)
def test_odd_tables_draw_on_a_phone_and_stay_text(browser, tmp_path, name, columns):
    report = tamis.prepare(pd.DataFrame(columns), "y").report
    assert "failure" not in report.to_dict()["charts"]
    report.save(tmp_path / "page.html")
    phone = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.open(tmp_path / "page.html")
    browser.driver.execute_script("document.querySelectorAll('tr.row').forEach(row => row.click())")
    browser.settle()
    assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 380
    browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert browser.find("main :is(a, img, i, tspan[style*=bold], tspan[style*=italic])") == []
    if name == "markup":
        assert next(iter(columns)) in browser.texts("tr.row .name")
        assert any(text.startswith("<b>x</b>&lt;") for text in browser.texts(".ytick"))


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_notebook_shows_the_page(browser, houses, tmp_path):
    (tmp_path / "cell.html").write_text("<meta charset=utf-8>" + tamis.prepare(houses, "price").report._repr_html_())
    browser.open(tmp_path / "cell.html")
    browser.driver.switch_to.frame(0)
    assert WebDriverWait(browser.driver, 60).until(lambda _: browser.find(".js-plotly-plot"))
    browser.driver.switch_to.default_content()


@pytest.fixture(scope="module")
def rare_class():
    """3% of the rows default: a fifth of those that were late."""
    rng, rows = np.random.default_rng(0), 40_000
    late = np.where(rng.random(rows) < 0.1, rng.integers(1, 9, rows), 0)
    frame = pd.DataFrame({f"NumberOfTimesPastDue{days}DaysNotWorseLately": rng.normal(size=rows) for days in (30, 60)})
    frame = frame.assign(late=late, weight=np.where(rng.random(rows) < 0.9, "?", "heavy"), id=np.arange(rows))
    return frame.assign(y=(rng.random(rows) < np.where(late > 0, 0.2, 0.01)).astype(int))


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_rare_class_shows_its_rates(browser, rare_class, tmp_path):
    report = tamis.prepare(rare_class, "y").report
    report.save(tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    rates = [float(text[:-1]) / 100 for text in browser.texts(".node b")]
    assert rates[0] == pytest.approx(rare_class["y"].mean(), abs=0.0006)
    late = next(text for text in browser.texts(".node") if text.startswith("late >"))
    assert float(re.search(r"0\.5([\d.]+)% are 1", late)[1]) == pytest.approx(20, abs=3)
    assert len(browser.find(".balance span")) == 2
    charts = report.to_dict()["charts"]
    assert charts["tree"]["nodes"][0]["counts"][1] > 0.7 * rare_class["y"].sum()
    share = rare_class["y"].mean()
    entropy = -share * np.log2(share) - (1 - share) * np.log2(1 - share)
    assert charts["information"][0]["target_entropy"] == pytest.approx(entropy, rel=0.15)

    assert any(text.startswith("Most cells are ? in weight") for text in browser.texts(".alerts li"))
    assert next(column for column in report.columns if column["name"] == "late")["outliers"] == 0
    ticks = {text for text in browser.texts(".ytick") if text.startswith("NumberOf")}
    assert any("30" in text for text in ticks)
    assert any("60" in text for text in ticks)

    next(link for link in browser.find("button.link") if link.text == "weight").click()
    browser.settle()
    assert "Lasso fits" in browser.texts("tr.details:not([hidden])")[0]


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_forecast_shows_its_lags_and_its_course(browser, tmp_path):
    sold = np.cumsum(np.random.default_rng(0).normal(size=500))
    frame = pd.DataFrame({"day": pd.date_range("2023", periods=500), "sold": sold})
    report = tamis.prepare(frame, "sold", time="day", horizon=1).report
    report.save(tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    assert "Over time" in browser.texts("h2")
    assert "sold_lag1dsold, 1d earlier" in browser.texts("summary")
    assert "earlier sold" in str(report)
