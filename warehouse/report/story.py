"""The few sentences that open the briefing and end a run in the terminal. Each is a topic and its text."""

from urllib.parse import quote

from firehorizon.warehouse.report import wording as say
from firehorizon.warehouse.report.tables import Row, Tables, grouped

type Line = tuple[str, str]

TOTAL = "All regions"


def area_id(row: Row) -> str:
    """What follows `#` in the link to the area of this row. Names are unique, but each set has a total."""
    kind, name = ("total", row["region_set"]) if row["region"] == TOTAL else ("area", row["region"])
    return f"{kind}={quote(name, safe='')}"


def issue(tables: Tables) -> str:
    """How far the observations reach."""
    ends = grouped(
        tables.rows("issue_status", "WHERE observed_through IS NOT NULL ORDER BY half DESC"), "observed_through"
    )
    parts = [
        say.month(end) + (f" for {say.term(rows[0]['half'])}" if len(ends) > 1 else "") for end, rows in ends.items()
    ]
    return f"From observations through {say.listed(parts)}." if parts else ""


def is_synthetic(tables: Tables) -> bool:
    return bool(tables.rows("meta_tables", "WHERE is_synthetic", "table_name"))


def notices(tables: Tables) -> list[Line]:
    """What a reader must know before any number."""
    lines = []
    if is_synthetic(tables):
        lines.append(("Synthetic data", "The weather, fires and regions here are generated. Do not plan by them."))
    status = tables.rows("issue_status", "ORDER BY half DESC")
    if replays := [row for row in status if row["is_replay"]]:
        known = f"what was observed, and the fires that were mapped, by the end of {say.month(replays[0]['as_of'])}"
        lines.append(("Replay", f"This issue is made afterwards from {known}. It is scored apart from real issues."))
    elif late := [say.term(row["half"]) for row in status if row["is_hindsight"]]:
        text = f"The outlook for {say.listed(late)} was made after its first month had ended"
        lines.append(("Hindsight", f"{text}, so it is not a forecast from today."))
    reasons = [row[column] for row in status for column in ("stale_reason", "failed_sources") if row[column]]
    if reasons := [
        reason for reason in dict.fromkeys(reasons) if not any(reason in r and reason != r for r in reasons)
    ]:
        lines.append(("Stale data", " ".join(map(say.sentence, reasons))))
    if kept := tables.rows("meta_tables", "WHERE is_stale", "table_name"):
        text = "could not be rebuilt, and come from an earlier run. Their outlooks are not shown. Sources says why."
        lines.append(("Older tables", f"{say.counted(len(kept), 'table')} {text}"))
    return lines


def region_sets(tables: Tables, half: str) -> dict[str, list[Row]]:
    """The regions of one half by set, without groups. First comes the set that gives the broadest view."""
    sets = grouped(tables.rows(f"{half}_regions", "WHERE NOT is_group ORDER BY region_set, region"), "region_set")
    km2 = {name: sum(row["area_km2"] for row in rows if row["is_included"]) for name, rows in sets.items()}
    # Of those that cover most of the land, that with the fewest areas.
    return {name: sets[name] for name in sorted(sets, key=lambda n: (km2[n] < 0.7 * max(km2.values()), len(sets[n])))}


def year_ahead(tables: Tables, half: str) -> list[Row]:
    """The rows of `mart_outlook` for the first 12 months that this half forecasts."""
    column = {"vpd": "vpd_hpa", "fire": "fires_expected"}[half]
    clauses = f"WHERE {column} IS NOT NULL QUALIFY dense_rank() OVER (ORDER BY valid_month) <= 12"
    return tables.rows("mart_outlook", f"{clauses} ORDER BY valid_month, region")


def of_one_set(tables: Tables, half: str, rows: list[Row]) -> list[Row]:
    """The rows of the first set that has any. Sets overlap, so counting areas of all would count land twice."""
    for regions in region_sets(tables, half).values():
        names = {region["region"] for region in regions}
        if own := [row for row in rows if row["region"] in names]:
            return own
    return []


def headlines(tables: Tables) -> list[Line]:
    dryness, fire = (of_one_set(tables, half, year_ahead(tables, half)) for half in ("vpd", "fire"))
    lines = [
        ("Dryness", _dryness(dryness)),
        ("Fire", " ".join(filter(None, [_fire(fire), _total_season(tables, fire)]))),
        ("Since the last issue", " ".join(changes(dryness, fire, is_named=True))),
        ("Late this century", _projection(tables)),
    ]
    return [(topic, text) for topic, text in lines if text] + _lacking(tables)


def _lacking(tables: Tables) -> list[Line]:
    """Why a half that the settings ask for has no outlook."""
    marts = {"vpd": "mart_vpd_monthly_outlook", "fire": "mart_fire_outlook"}
    return [
        (f"No {say.term(row['half'])} outlook", say.sentence(why["reason"]))
        for row in tables.rows("issue_status", "WHERE observed_through IS NULL ORDER BY half DESC")
        for why in tables.rows("meta_left_out", "WHERE table_name = $name", name=marts[row["half"]])
    ]


def _dryness(rows: list[Row]) -> str:
    if not rows:
        return ""
    first = [row for row in rows if row["valid_month"] == rows[0]["valid_month"]]
    drier, moister = (sum(row["leaning"] == side for row in first) or "none" for side in ("drier", "moister"))
    top = max(rows, key=lambda row: row["p_above"])
    return (
        f"In {say.month(first[0]['valid_month'])} the air leans drier than normal in {drier} of "
        f"{say.counted(len(first), 'area')}, and moister in {moister}. The highest chance of a dry month in the year "
        f"ahead is {say.percent(top['p_above'])} (normal 33%), in {top['region']} in {say.month(top['valid_month'])}."
    )


def _fire(rows: list[Row]) -> str:
    if not rows:
        return ""
    first = [row for row in rows if row["valid_month"] == rows[0]["valid_month"]]
    more, fewer = (sum(side in row["fire_leaning"] for row in first) or "none" for side in ("above", "below"))
    top = max(rows, key=lambda row: row["p_very_large_fire"])
    return (
        f"In {say.month(first[0]['valid_month'])} large fires are forecast above usual in {more} of "
        f"{say.counted(len(first), 'area')}, and below in {fewer}. The highest chance of a very large fire in the year "
        f"ahead is {say.percent(top['p_very_large_fire'])} (usual {say.percent(top['usual_p_very_large_fire'])}), "
        f"in {top['region']} in {say.month(top['valid_month'])}."
    )


def fire_season(row: Row) -> str:
    """A row of `mart_fire_season`."""
    return (
        f"{say.span(row['first_month'], row['last_month'])}: {say.fires(row['fires_expected'])} large fires (usual "
        f"{say.fires(row['usual_fires'])}), burning {say.acres(row['area_p10_ha'])} to {say.acres(row['area_p90_ha'])} "
        "acres in at least 8 cases out of 10."
    )


def _total_season(tables: Tables, fire: list[Row]) -> str:
    totals = tables.rows("mart_fire_season", f"WHERE season = 'fire season' AND region = '{TOTAL}'")
    own = [row for row in totals if fire and row["region_set"] == fire[0]["region_set"]]
    return f"All areas together, {fire_season(own[0])}" if own else ""


def changes(dryness: list[Row], fire: list[Row], *, is_named: bool = False) -> list[str]:
    """The largest change of each half since the previous month's issue."""

    def largest(rows: list[Row], column: str) -> list[Row]:
        return sorted((row for row in rows if row[column] is not None), key=lambda row: -abs(row[column]))[:1]

    def where(row: Row) -> str:
        return (f"in {row['region']} " if is_named else "") + f"for {say.month(row['valid_month'])}"

    lines = []
    for row in largest(dryness, "p_above_change"):
        before, now = row["p_above"] - row["p_above_change"], row["p_above"]
        lines.append(f"The chance of a dry month moved most {where(row)}: {say.percent(before)} to {say.percent(now)}.")
    for row in largest(fire, "fires_expected_change"):
        before, now = row["fires_expected"] - row["fires_expected_change"], row["fires_expected"]
        lines.append(f"Expected large fires moved most {where(row)}: {say.fires(before)} to {say.fires(now)}.")
    return lines


def _projection(tables: Tables) -> str:
    rows = of_one_set(tables, "fire", tables.rows("mart_fire_projection", "ORDER BY ALL"))
    parts = []
    for scenario, areas in sorted(grouped(rows, "scenario").items()):
        up, sure = sum(row["change_mean"] > 0 for row in areas), sum(row["direction"] == "increase" for row in areas)
        parts.append(
            f"in {up or 'none'} of {say.counted(len(areas), 'area')} under {say.scenario(scenario)}, "
            f"with the whole 95% range above zero in {sure or 'none'}"
        )
    if not parts:
        return ""
    years = f"{rows[0]['future_first_year']}-{rows[0]['future_last_year']}"
    return f"By {years}, months with a very large fire are expected to rise {'; and '.join(parts)}. {agreement(rows)}"


def agreement(rows: list[Row]) -> str:
    """What the climate models behind these rows of `mart_fire_projection` allow one to say."""
    fewest, most = (pick(row["climate_models"] for row in rows) for pick in (min, max))
    models = (f"{fewest} to " if fewest < most else "") + say.counted(most, "climate model")
    if all(row["is_agreed"] for row in rows):
        return f"This rests on {models}, which agree on the direction; the range also covers how fire responds to heat."
    if most == 1:
        return f"This rests on {models} only."
    return f"This rests on {models}: too few, or too divided, to settle the direction."
