// Shows the view that the address names, and draws its figures. Each view is a <template>.

const main = document.querySelector("main");
const viewName = (link) => [...new URLSearchParams(link)].flat().join("=");
const VIEWS = new Map([...document.querySelectorAll("template")].map((view) => [viewName(view.dataset.view), view]));
const NAMES = new Map([...document.querySelectorAll("#results a")].map((link) => [link.hash.slice(1), link.firstChild.textContent]));
const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);
const widthOf = (canvas) => Math.max(canvas.clientWidth, 200); // Any narrower, and the drawing is scaled down.
const chosen = {}; // The controls' values, which outlast a visit to an area.

function drawFigures() {
  for (const figure of main.querySelectorAll("[data-chart]")) {
    const canvas = figure.querySelector(".canvas");
    if (!figure.checkVisibility() || +canvas.dataset.width === widthOf(canvas)) continue;
    canvas.dataset.width = widthOf(canvas);
    canvas.replaceChildren(CHARTS[figure.dataset.chart](dataOf(figure), widthOf(canvas), figure.dataset.label));
  }
  for (const panel of main.querySelectorAll("[data-panel]")) drawPanel(panel);
}

/** One of the overview's maps, for the set, month and colouring that its controls name. */
function drawPanel(panel) {
  const { set, month, colouring } = Object.fromEntries([...panel.querySelectorAll("select")].map((s) => [s.name, s.value]));
  const outlines = OUTLINES[panel.dataset.panel];
  const areas = Object.entries(dataOf(panel)[set][month]).map(([id, cells]) => ({ id, name: NAMES.get(id), ...outlines[id], ...cells[colouring ?? "against"] }));
  const ranked = d3.sort(areas, (area) => -area.rank);
  const canvas = panel.querySelector(".canvas");
  canvas.replaceChildren(areaMap(ranked.filter((area) => area.shape), widthOf(canvas)));
  for (const key of panel.querySelectorAll("[data-colouring]")) key.hidden = key.dataset.colouring !== colouring;
  const notable = ranked.filter((area) => area.rank > 0).slice(0, 4);
  panel.querySelector(".none").hidden = notable.length > 0;
  const items = d3.select(panel).select(".notable").selectAll("li").data(notable).join("li").text("");
  items.append("a").attr("href", (area) => `#${area.id}`).text((area) => area.name);
  items.append("span").text((area) => `: ${area.text}`);
}

function applyChoices() {
  for (const control of main.querySelectorAll("select")) {
    if ([...control.options].some((option) => option.value === chosen[control.name])) control.value = chosen[control.name];
  }
}

function show(event) {
  const view = VIEWS.get(viewName(location.hash.slice(1))) ?? VIEWS.get(viewName("unknown"));
  main.replaceChildren(view.content.cloneNode(true));
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · ${document.body.dataset.title}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === location.hash ? "page" : null;
  applyChoices();
  drawFigures();
  if (event) {
    scrollTo(0, 0);
    heading.focus({ preventScroll: true });
  }
}

function wireSearch() {
  const [form, results] = [document.querySelector("form"), document.getElementById("results")];
  const links = [...results.querySelectorAll("a")];
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const matches = () => links.filter((link) => !link.hidden);
  const filter = () => {
    const words = plain(form.area.value).split(/\s+/);
    for (const link of links) link.hidden = !words.every((word) => plain(link.textContent).includes(word));
    results.querySelector("p").hidden = matches().length > 0;
    results.hidden = false;
  };
  const close = () => {
    form.area.value = "";
    results.hidden = true;
  };
  form.area.addEventListener("input", filter);
  form.area.addEventListener("click", filter);
  results.addEventListener("click", close);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const exact = links.find((link) => link.firstChild.textContent === form.area.value.trim());
    if (form.area.value.trim()) (exact ?? matches()[0])?.click();
  });
  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      filter();
      const stops = [form.area, ...matches()];
      stops[stops.indexOf(document.activeElement) + step]?.focus();
    } else if (event.key === "Escape") {
      close();
      form.area.focus();
    }
  });
  for (const type of ["focusin", "click"]) {
    document.addEventListener(type, (event) => (results.hidden ||= !form.contains(event.target)));
  }
}

// A briefing that was current when it was written may be opened much later.
for (const notice of document.querySelectorAll("[data-from]")) notice.hidden = new Date() < new Date(notice.dataset.from);

main.addEventListener("change", ({ target }) => {
  chosen[target.name] = target.value;
  applyChoices();
  drawFigures();
});
main.addEventListener("toggle", drawFigures, true);
main.addEventListener("click", ({ target }) => {
  if (target.matches(".print")) print();
  if (target.dataset.jump) document.getElementById(target.dataset.jump).scrollIntoView();
});
let drawnWidth = innerWidth; // A phone's height changes as it scrolls, which needs no redrawing.
addEventListener("resize", () => drawnWidth !== (drawnWidth = innerWidth) && drawFigures());
addEventListener("hashchange", show);
wireSearch();
show();
