// The charts of an area's page. Each takes rows of a table and a width in pixels.

const [DRY, MOIST, FIRE, BLUE, GREY] = ["#a6611a", "#01857a", "#c8401e", "#0072b2", "#59636e"];
const date = (text) => new Date(text);
const plot = (width, options) => Plot.plot({ width, height: 215, marginLeft: 44, marginBottom: 36, style: { fontSize: 11 }, ...options });

/** An axis of the rows' months, with the year under the first and under each January. */
function monthAxis(rows, width) {
  const name = (day) => d3.utcFormat("%b")(day).slice(0, width / rows.length < 32 ? 1 : 3);
  const tickFormat = (text, i) => name(date(text)) + (i === 0 || text.endsWith("-01-01") ? `\n${text.slice(0, 4)}` : "");
  return { type: "band", domain: rows.map((row) => row.valid_month), tickFormat, label: null, tickSize: 0, padding: 0.3 };
}

const usual = (rows, y) => Plot.tickY(rows, { x: "valid_month", y, stroke: "#17202a", strokeWidth: 2, inset: -2 });

function dryness(rows, width) {
  const [y1, y2] = ["vpd_p10_hpa", "vpd_p90_hpa"].map((end) => (row) => row[end] - row.normal_hpa);
  const fill = (row) => ({ drier: DRY, moister: MOIST })[row.leaning] ?? GREY;
  return plot(width, {
    x: monthAxis(rows, width),
    y: { label: "↑ Drier than normal, ↓ moister (hPa)", labelArrow: false, grid: true, nice: true, ticks: 5, tickFormat: (value) => (value ? d3.format("+")(value) : "Normal") },
    marginLeft: 52,
    marks: [
      Plot.barY(rows, { x: "valid_month", y1, y2, fill, fillOpacity: 0.28, rx: 3 }),
      Plot.ruleY([0]),
      Plot.dot(rows, { x: "valid_month", y: "departure_hpa", fill, r: 4 }),
    ],
  });
}

function fireCount(rows, width) {
  return plot(width, {
    x: monthAxis(rows, width),
    y: { label: "Large fires", grid: true, nice: true, zero: true, ticks: 5 },
    marks: [
      Plot.barY(rows, { x: "valid_month", y1: "fires_p10", y2: "fires_p90", fill: FIRE, fillOpacity: 0.22, rx: 3 }),
      Plot.ruleY([0]),
      usual(rows, "usual_fires"),
      Plot.dot(rows, { x: "valid_month", y: "fires_expected", fill: FIRE, r: 4 }),
    ],
  });
}

function drivers(rows, width) {
  const names = { trend_hpa: "Trend", ocean_hpa: "Ocean", soil_hpa: "Soil", recent_hpa: "Recent dryness" };
  const parts = rows.flatMap((row) => Object.entries(names).map(([column, part]) => ({ ...row, part, hpa: row[column] })));
  return plot(width, {
    height: 190,
    x: monthAxis(rows, width),
    y: { label: "↑ Drier, ↓ moister (hPa)", labelArrow: false, grid: true, nice: true, ticks: 5, tickFormat: "+" },
    color: { domain: Object.values(names), range: ["#9aa3ad", BLUE, "#e69f00", "#cc79a7"], legend: true },
    marks: [
      Plot.barY(parts, { x: "valid_month", y: "hpa", fill: "part" }),
      Plot.ruleY([0]),
      Plot.dot(rows, { x: "valid_month", y: "departure_hpa", fill: "#17202a", stroke: "white", r: 3.5 }),
    ],
  });
}

const YEARS_OF_ACRES = {
  height: 190,
  marginBottom: 22,
  x: { label: null, tickFormat: "d", ticks: 6 },
  y: { label: "Acres burned in the year", grid: true, nice: true, ticks: 5, tickFormat: "~s" },
};
const yearBars = (years, fill) => Plot.rectY(years, { x1: (row) => row.year - 0.4, x2: (row) => row.year + 0.4, y: "acres", fill, fillOpacity: 0.7 });

/** Acres burned in each observed year, under the levels of today's return periods. */
function burnedYears({ years, levels }, width) {
  return plot(width, {
    ...YEARS_OF_ACRES,
    marginRight: 56,
    marks: [
      yearBars(years, FIRE),
      Plot.ruleY([0]),
      Plot.ruleY(levels, { y: "acres", strokeDasharray: "4 3" }),
      Plot.text(levels, { y: "acres", text: (row) => `1 in ${row.return_years}`, frameAnchor: "right", textAnchor: "start", dx: 4 }),
    ],
  });
}

/** The same years, beside each scenario's decades. */
function projectedYears({ years, futures }, width) {
  const decades = Object.entries(futures).flatMap(([scenario, rows]) => rows.map((row) => ({ ...row, scenario })));
  return plot(width, {
    ...YEARS_OF_ACRES,
    color: { domain: Object.keys(futures), range: [BLUE, FIRE, "#009e73", "#cc79a7", "#e69f00"], legend: true },
    marks: [yearBars(years, GREY), Plot.ruleY([0]), Plot.line(decades, { x: "year", y: "acres", stroke: "scenario", strokeWidth: 2 })],
  });
}

// The papers' diagnostics.

/** One line for each of `columns`, which maps a column to its name. */
function byLead(rows, width, label, columns) {
  const points = Object.entries(columns).flatMap(([column, name]) => rows.map((row) => ({ ...row, name, value: row[column] })));
  return plot(width, {
    x: { label: "Lead (months)", tickFormat: "d", ticks: 6 },
    y: { label, grid: true, nice: true, ticks: 5 },
    color: { domain: Object.values(columns), range: [BLUE, GREY, "#d55e00", "#009e73"], legend: true },
    marks: [Plot.ruleY([0]), Plot.line(points, { x: "lead_months", y: "value", stroke: "name", marker: "dot" })],
  });
}

function skillBySeason(rows, width) {
  return plot(width, {
    x: { domain: rows.map((row) => row.season), label: null, padding: 0 },
    y: { label: "Lead (months)", reverse: true, padding: 0, ticks: d3.range(3, 37, 3) },
    style: { fontSize: 10 },
    color: { scheme: "BuRd", domain: [-1, 1], label: "Anomaly correlation", legend: true, ticks: 5 },
    marks: [
      Plot.cell(rows, { x: "season", y: "lead_months", fill: (row) => row.acc ?? row.lim_acc }),
      Plot.dot(rows.filter((row) => row.acc_low > 0), { x: "season", y: "lead_months", r: 1.3, fill: "black" }),
    ],
  });
}

function opportunities(rows, width) {
  const at = { x: (row) => date(row.init_month), y: "nino34_c" };
  return plot(width, {
    y: { label: "Niño 3.4 (°C)", grid: true },
    marks: [Plot.line(rows, { ...at, stroke: GREY, strokeWidth: 1 }), Plot.dot(rows.filter((row) => row.is_sfo), { ...at, fill: "#d55e00", r: 2.5 })],
  });
}

const CHARTS = {
  dryness,
  fireCount,
  drivers,
  burnedYears,
  projectedYears,
  locatorMap,
  landMap,
  seaMap,
  skillBySeason,
  opportunities,
  dryCells: (cells, width, label) =>
    landMap(cells, width, label, { type: "diverging", pivot: 1 / 3, domain: [0, 1], symmetric: false, legend: true, label, ticks: 5, tickFormat: "%" }),
  skillByLead: (rows, width) =>
    byLead(rows, width, "Squared-error skill", { mse_skill: "Outlook", trend_persistence_mse_skill: "Trend and persistence", lim_mse_skill: "The paper's LIM", pooled_trend_mse_skill: "Pooled trend" }),
  opportunitySkill: (rows, width) => byLead(rows, width, "Anomaly correlation", { acc_sfo: "Opportunities", acc_other: "Other starts" }),
  trend: (rows, width) =>
    plot(width, { y: { label: "Trend (standard deviations)", grid: true }, marks: [Plot.line(rows, { x: (row) => date(row.month), y: "trend_sd", stroke: BLUE })] }),
};
