"""The briefing in Chromium, read against the marts."""

import re
from datetime import UTC, date, datetime
from urllib.parse import quote

import polars as pl
import pytest
import shapely

from firehorizon.warehouse.report.page import write_report
from tests.browser import needs_chromium, opened_report, render_report, shown, visit

pytestmark = needs_chromium
ACRES = 2.4710538
SHARED = "Amber Hills"
both_widths = pytest.mark.parametrize("width", [390, 1280])


def link(region):
    return f"#area={quote(region)}"


def cells(page, section, table=0):
    """The text of each cell of a table, by row."""
    rows = page.locator(f"#{section} tbody").nth(table).locator("tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")


def assert_reads(texts, values):
    """The numbers in `texts` are `values`, to the last digit shown or to three significant figures."""
    found = re.findall(r"([<>]?)([-+]?\d[\d,]*(?:\.(\d+))?)(%?)", " ".join(texts))
    values = [value for value in values if value is not None]
    assert len(found) == len(values), (texts, values)
    for (bound, digits, decimals, percent), value in zip(found, values, strict=True):
        written, value = float(digits.replace(",", "")), value * (100 if percent else 1)
        if bound:
            assert value < written if bound == "<" else value > written, (texts, values)
        else:
            assert written == pytest.approx(value, abs=0.5001 / 10 ** len(decimals), rel=0.005 * (value > 999)), texts


def pick(row, names):
    """These columns as the page gives them: hectares as acres."""
    return [row[name] and row[name] * (ACRES if re.search("_ha(_|$)", name) else 1) for name in names.split()]


DRYNESS = "vpd_hpa vpd_p10_hpa vpd_p90_hpa normal_hpa departure_hpa p_above p_below"
FIRE = (
    "fires_expected usual_fires fires_p10 fires_p90 area_expected_ha usual_area_ha area_p10_ha area_p50_ha area_p90_ha "
    "p_very_large_fire usual_p_very_large_fire"
)
SIMILAR = "vpd_hpa departure_from_trend_hpa large_fires usual_large_fires burned_area_ha usual_burned_area_ha"
# Section, which of its tables, the rows that it shows, its first cell of numbers, and their columns.
TABLES = [
    ("dryness", 0, "mart_outlook WHERE vpd_hpa IS NOT NULL AND {} ORDER BY valid_month", 1, DRYNESS),
    ("fire", 0, "mart_outlook WHERE fires_expected IS NOT NULL AND {} ORDER BY valid_month", 1, FIRE),
    ("seasons", 0, "mart_fire_season WHERE {} ORDER BY season <> 'fire season', last_month", 1, FIRE),
    ("seasons", -1, "mart_vpd_outlook WHERE lead_months IN (3, 6, 9, 12) AND {} ORDER BY lead_months", 1, DRYNESS),
    ("similar", 0, "mart_similar_years WHERE {} ORDER BY rank", 2, SIMILAR),
    (
        "risk",
        0,
        "mart_fire_risk WHERE scenario = 'present' AND {} ORDER BY return_years",
        0,
        "return_years fires area_ha largest_fire_ha",
    ),
]


def assert_page_equals_marts(page, warehouse, region):
    def rows_of(query):
        return warehouse.sql("FROM " + query.format("region = $region"), region=region).to_dicts()

    assert page.inner_text("h1") == region
    for section, table, query, first, columns in TABLES:
        if rows := rows_of(query):
            for texts, row in zip(cells(page, section, table), rows, strict=True):
                assert_reads(texts[first:], pick(row, columns))
                if section in ("dryness", "fire"):
                    leaning = row["leaning" if section == "dryness" else "fire_leaning"]
                    assert texts[0].split() == f"{row['valid_month']:%b %Y} {leaning}".split()

    changed = rows_of(
        "mart_outlook WHERE coalesce(vpd_change_hpa, fires_expected_change) IS NOT NULL AND {} ORDER BY 3"
    )
    changed = [row for row in changed if row["months_ahead"] <= 12]
    for texts, row in zip(cells(page, "changed"), changed, strict=True):
        scales = {
            "vpd_change_hpa": 1,
            "p_above_change": 100,
            "fires_expected_change": 1,
            "p_very_large_fire_change": 100,
        }
        assert_reads(texts[1:], [row[name] and row[name] * scale for name, scale in scales.items()])

    if futures := rows_of("mart_fire_projection WHERE {} ORDER BY scenario"):
        eras = [(kind, futures[0]) for kind in ("observed", "modelled", "historical")] + [
            ("future", f) for f in futures
        ]
        for texts, (kind, row) in zip(cells(page, "projection"), eras, strict=True):
            change = "member_change_low member_change_high" * (kind == "future")
            columns = f"{kind}_months_per_decade {change} {kind}_fires_per_year {kind}_area_ha_per_year"
            assert_reads(texts[1:], pick(row, columns))


def regions_of(warehouse):
    return warehouse.sql("SELECT DISTINCT region FROM mart_outlook WHERE region <> 'All regions' ORDER BY 1")["region"]


def rewritten(warehouse, folder, change):
    """The briefing of the warehouse's tables as `change(name, rows)` returns them, None being absent."""
    paths = {}
    for path in (warehouse.out / "parquet").glob("*.parquet"):
        rows = change(path.stem, unchanged := pl.scan_parquet(path))
        if rows is not None:
            paths[path.stem] = path if rows is unchanged else folder / path.name
            if rows is not unchanged:
                rows.collect().write_parquet(paths[path.stem])
    write_report(paths, folder)
    return folder / "report.html"


def in_both_halves(name, rows):
    """The demo's halves have areas of their own. This gives two of them one name."""
    if not re.match("mart_|(vpd|fire)_regions", name):
        return rows
    rows = rows.with_columns(pl.col("region").replace("Amber Basin", SHARED))
    if name == "mart_outlook":
        return rows.group_by("region", "valid_month").agg(pl.all().drop_nulls().first())
    return rows


@both_widths
def test_each_areas_page_shows_the_marts_values(demo, width):
    with opened_report(demo.out / "report.html", width) as page:
        assert "Synthetic data." in shown(page)
        for region in regions_of(demo):
            text = visit(page, link(region))
            assert_page_equals_marts(page, demo, region)
            assert "Synthetic data." in text and not re.search(r"rcp\d|[a-z]_[a-z]", text)
        for view in ("#papers", "#sources", "#area=Nowhere%"):
            visit(page, view)
        assert page.inner_text("h1") == "No such area"


def test_real_areas_show_the_marts_values_and_their_coverage(real):
    with opened_report(real.out / "report.html", 390) as page:
        assert "Synthetic" not in shown(page) and "Hindsight." in shown(page)
        for region in regions_of(real).gather_every(3):
            visit(page, link(region))
            assert_page_equals_marts(page, real, region)
        assert "Dryness rests on 54% of it" in visit(page, link("Great Basin Coordination Center"))
        assert "No dryness outlook. Data coverage" in visit(page, link("Northern Rockies Coordination Center"))
        assert "For dryness, see Great Basin" in visit(page, link("Temperate Desert Division"))
        assert "1 climate model only" in visit(page, "#") and "agree" not in shown(page)


@both_widths
def test_an_area_is_chosen_by_map_search_or_keyboard(demo, width):
    region = demo.sql("FROM fire_regions WHERE is_included ORDER BY area_km2 DESC")["region"][0]
    with opened_report(demo.out / "report.html", width) as page:
        heading = page.get_by_role("heading", name=region, exact=True)
        page.locator(f"[data-panel=fire] svg a[*|href='{link(region)}']").click()
        heading.wait_for()
        page.go_back()
        page.get_by_role("searchbox").fill(region[1:].upper())
        page.locator("#results").get_by_text(region).first.click()
        heading.wait_for()

        page.goto("about:blank")
        page.goto((demo.out / "report.html").as_uri())
        for _ in range(4):
            page.keyboard.press("Tab")
        page.keyboard.type(region)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        heading.wait_for()
        assert page.evaluate("document.activeElement.tagName") == "H1"


def test_the_opening_hides_no_month_and_names_the_worst(demo):
    rows = demo.sql("FROM mart_outlook WHERE fires_expected IS NOT NULL AND region <> 'All regions' ORDER BY 2, 3")
    worst = rows.sort("p_very_large_fire").row(-1, named=True)
    chance = f"{worst['p_very_large_fire']:.0%}"
    with opened_report(demo.out / "report.html", 1280) as page:
        assert re.search(
            rf"is {chance} \(usual .*\), in {worst['region']} in {worst['valid_month']:%B %Y}", shown(page)
        )
        figures = page.locator(".matrix").last.locator("td").all_inner_texts()
        assert_reads(figures, 100 * rows["p_very_large_fire"])

        panel = page.locator("[data-panel=fire]")
        panel.get_by_label("Month").select_option(str(worst["valid_month"]))
        panel.get_by_label("Colour by").select_option("chance")
        assert panel.locator("li").first.inner_text().startswith(f"{worst['region']}: {chance} chance")
        assert page.get_by_label("Month").first.input_value() == str(worst["valid_month"])


def test_the_terminal_tells_the_same_story(demo):
    with opened_report(demo.out / "report.html", 1280) as page:
        lines = page.locator(".story li").all_inner_texts()
    assert len(lines) == 4
    assert all(" ".join(line.split()) in " ".join(demo.printed.split()) for line in lines)


def test_an_area_with_both_halves_prints_on_two_pages(demo, tmp_path):
    report = rewritten(demo, tmp_path, in_both_halves)
    for width, paper in ((390, "A4"), (1280, "Letter")):
        with opened_report(report, width) as page:
            visit(page, link(SHARED))
            assert page.locator("section").count() == 8
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) <= 2


@pytest.mark.parametrize(
    ("status", "marks"),
    [
        ({}, []),
        ({"is_replay": True, "is_hindsight": True, "as_of": date(2012, 4, 1)}, ["Replay."]),
        ({"is_hindsight": True, "is_stale": True, "stale_reason": "<b>No answer</b>"}, ["Hindsight.", "Stale data."]),
    ],
)
def test_an_issue_that_is_not_current_says_so(demo, tmp_path, status, marks):
    today = datetime.now(UTC).date()
    current = {"is_replay": False, "is_hindsight": False, "is_stale": False, "observed_through": today.replace(day=1)}
    columns = {name: pl.lit(value) for name, value in (current | status).items()}
    report = rewritten(
        demo, tmp_path, lambda name, rows: rows.with_columns(**columns) if name == "issue_status" else rows
    )
    with opened_report(report, 390) as page:
        assert page.locator(".notices p:visible strong").all_inner_texts() == ["Synthetic data.", *marks]
        assert status.get("stale_reason", "") in shown(page)
        page.clock.set_fixed_time(datetime(today.year + 2, 1, 1, tzinfo=UTC))
        page.reload()
        assert ("An old issue." in shown(page)) == (not marks)


def test_a_name_stays_text_on_the_map_in_links_and_on_its_page(demo, tmp_path):
    name = '</script></template><img src=x> O\'Brien "5%" a+b=c&d #1 {{ 1 }} Süd'

    def renamed(table, rows):
        has_names = "region" in rows.collect_schema() and re.match("mart_|fire_regions", table)
        return rows.with_columns(pl.col("region").replace(SHARED, name)) if has_names else rows

    with opened_report(rewritten(demo, tmp_path, renamed), 390) as page:
        assert name in shown(page)
        page.locator("[data-panel=fire] svg a", has_text=name).dispatch_event("click")
        page.get_by_role("heading", name=name).wait_for()
        assert "Return periods" in shown(page)


def test_a_half_that_could_not_be_built_says_why(demo, tmp_path):
    def without_dryness(name, rows):
        if name == "meta_left_out":
            return pl.LazyFrame({"table_name": "mart_vpd_monthly_outlook", "reason": "The record is too short."})
        if name == "issue_status":
            return rows.with_columns(pl.when(half="fire").then("observed_through"))
        return rows.filter(pl.col("vpd_hpa").is_null()) if name == "mart_outlook" else rows

    with opened_report(rewritten(demo, tmp_path, without_dryness), 1280) as page:
        assert "No dryness outlook. The record is too short." in shown(page)
        assert page.locator("[data-panel]").count() == 1


def test_sources_give_credit_and_say_what_was_left_out(demo, tmp_path):
    changes = {
        "meta_sources": {"citation": "A & B <2020>", "licence": "CC BY 4.0", "stale_reason": "The host is down."},
        "meta_tables": {"is_stale": True, "stale_reason": "No file came."},
    }

    def changed(name, rows):
        return rows.with_columns(**{k: pl.lit(v) for k, v in changes[name].items()}) if name in changes else rows

    with opened_report(rewritten(demo, tmp_path, changed), 390) as page:
        assert "Season totals" not in visit(page, link(SHARED)) and "Older tables." in shown(page)
        text = visit(page, "#sources")
    assert all(part in text for part in (*changes["meta_sources"].values(), "No file came."))
    assert all(reason.replace("`", "") in text for reason in demo.sql("FROM fire_left_out WHERE count > 0")["reason"])


@pytest.mark.parametrize("absent", [".", "^(?!meta_)", "vpd|similar", "fire|vlf|pet", "projection|skill|issue"])
def test_any_table_may_be_absent(demo, tmp_path, absent):
    def without(name, rows):
        if name == "mart_outlook" and absent in ("vpd|similar", "fire|vlf|pet"):
            gone = "vpd_hpa" if "vpd" in absent else "fires_expected"
            return rows.with_columns(pl.lit(None, pl.Float64).alias(gone)).filter(
                pl.col("region").is_in(regions_of(demo).implode())
            )
        return None if re.search(absent, name) else rows

    text = render_report(rewritten(demo, tmp_path, without))
    assert ("Dryness of the air" in text) == (absent in ("fire|vlf|pet", "projection|skill|issue"))
    assert ("Return periods" in text) == (absent in ("vpd|similar", "projection|skill|issue"))


def test_234_areas_with_like_names_keep_their_own_labels(demo, tmp_path):
    corners = [(-124 + 3 * (n % 18), 26 + 1.7 * (n // 18)) for n in range(234)]
    copies = pl.LazyFrame(
        {
            "region": [f"Tropical/Subtropical {n // 2} Steppe{' Division' * (n % 2)}" for n in range(234)],
            "geometry_wkt": [shapely.box(x, y, x + 3, y + 1.7).wkt for x, y in corners],
            "lon": [x + 1.5 for x, _ in corners],
            "lat": [y + 0.8 for _, y in corners],
        }
    )

    def multiplied(name, rows):
        if not re.match("mart_|(vpd|fire)_regions", name) or "opportunities" in name:
            return rows
        shared = in_both_halves(name, rows).filter(region=SHARED)
        return shared.drop(copies.collect_schema().names(), strict=False).join(copies, how="cross")

    report = rewritten(demo, tmp_path, multiplied)
    for width in (390, 1280):
        with opened_report(report, width) as page:
            assert len(set(page.locator("#results a").all_text_contents())) == 234
            assert page.locator("[data-panel=fire] svg a").count() == 234
            labels = page.locator("[data-panel=fire] svg text").all_text_contents()
            assert len(set(labels)) == len(labels) > 3
            assert "234 areas" in shown(page) and page.evaluate("document.body.scrollHeight") < 5000
            page.get_by_role("searchbox").fill("Tropical/Subtropical 11 Steppe")
            page.keyboard.press("Enter")
            page.get_by_role("heading", name="Tropical/Subtropical 11 Steppe", exact=True).wait_for()
