from tests.browser import needs_chromium, render_report

pytestmark = needs_chromium


def test_the_demos_report_opens_with_its_warnings_and_the_answer(demo):
    text = render_report(demo.out / "report.html")
    assert text.startswith("Synthetic data.")
    assert text.index("Stale data.") < text.index("the air leans drier") < text.index("How far to trust")


def test_the_report_gives_the_published_numbers(real):
    text = render_report(real.out / "report.html")
    assert "Synthetic" not in text
    for row in real.sql("FROM mart_vpd_outlook WHERE lead_months IN (3, 6, 9)").to_dicts():
        assert f"{row['p_above']:.0%} drier, {row['p_below']:.0%} moister; {row['departure_hpa']:+z.1f}" in text
    for row in real.sql("FROM mart_fire_projection").to_dicts():
        assert (
            f"{row['future_decade_low']} to {row['future_decade_high']}\nmean {row['future_months_per_decade']:.1f}"
            in text
        )
