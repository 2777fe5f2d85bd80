// Maps of areas and of grid cells, over state lines.

const OUTLINES = JSON.parse(document.getElementById("outlines").textContent);
const STATES = JSON.parse(document.getElementById("states").textContent);
const STATE_LINES = topojson.mesh(STATES, STATES.objects.states);

/** An equal-area map that fits these [lon, lat] points to `width`. It is planar, so rings may wind either way. */
function frame(points, width, tallest = 0.72) {
  const [south, north] = d3.extent(points, (point) => point[1]);
  const mean = (part) => d3.mean(points, ([lon]) => part((lon * Math.PI) / 180));
  const centre = (Math.atan2(mean(Math.sin), mean(Math.cos)) * 180) / Math.PI;
  const extent = { type: "MultiPoint", coordinates: points };
  const conic = d3.geoConicEqualArea().parallels([south, north]).rotate([-centre, 0]).fitWidth(width, extent);
  const height = Math.max(0.4 * width, Math.min(d3.geoPath(conic).bounds(extent)[1][1], tallest * width));
  conic.fitExtent([[4, 4], [width - 4, height - 4]], extent);
  const projection = d3.geoTransform({ point(lon, lat) { this.stream.point(...conic([lon, lat])); } });
  return { place: conic, options: { width, height, margin: 0, clip: true, projection } };
}

const corners = (areas) => areas.flatMap(({ shape }) => shape.coordinates.flat(shape.type === "Polygon" ? 1 : 2));
const stateLines = () => Plot.geo(STATE_LINES, { stroke: "#44505c", strokeOpacity: 0.3, strokeWidth: 0.6, pointerEvents: "none" });

/** Names that fit without touching each other, taken in the order given, and moved by one of `steps` lines if need be. */
function placeNames(areas, place, { width, height }, fontSize, steps) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `600 ${fontSize}px system-ui, sans-serif`;
  const apart = (a, b) => Math.abs(a.x - b.x) > (a.w + b.w) / 2 || Math.abs(a.y - b.y) > (a.h + b.h) / 2;
  const placed = [];
  for (const { label, point } of areas) {
    const lines = label.replace(/\/(?=\S)/g, "/ ").match(/\S.{0,11}(?=\s|$)|\S+/g).map((line) => line.replace("/ ", "/"));
    const w = d3.max(lines, (line) => ruler.measureText(line).width) + 3;
    const h = lines.length * fontSize + 2;
    const [x, y] = place(point);
    const inside = (value, size, limit) => Math.max(size / 2, Math.min(value, limit - size / 2));
    const spots = steps.map((step) => ({ x: inside(x, w, width), y: inside(y + step * fontSize, h, height), w, h }));
    const spot = spots.find((box) => placed.every((other) => apart(box, other)));
    if (spot) placed.push({ ...spot, text: lines.join("\n") });
  }
  return placed;
}

/** Outlines, each with an `id`, `name`, `tone` and `text`, and the most notable first. Each links to its page. */
function areaMap(areas, width) {
  const { place, options } = frame(corners(areas), width);
  const fontSize = width < 450 ? 9 : 11;
  const isCrowded = areas.length > 60; // A name that is moved there would land on a neighbour.
  const names = isCrowded
    ? placeNames(areas.slice(0, 25), place, options, fontSize, [0])
    : placeNames(areas, place, options, fontSize, [0, -0.6, 0.6, -1.2, 1.2]);
  const [x, y] = [0, 1].map((axis) => (name) => place.invert([name.x, name.y])[axis]);
  const map = Plot.plot({
    ...options,
    marks: [
      // Small areas go on top, where they can be chosen even if they lie inside others.
      Plot.geo(d3.sort(areas, (area) => -area.km2), {
        geometry: (area) => area.shape,
        fill: (area) => `var(--${area.tone})`,
        stroke: "#39434d",
        strokeWidth: isCrowded ? 0.35 : 0.7,
        href: (area) => `#${area.id}`,
        title: (area) => `${area.name}: ${area.text}`,
      }),
      stateLines(),
      Plot.text(names, { x, y, text: "text", fontSize, fontWeight: 600, fill: "#17202a", stroke: "white", strokeOpacity: 0.85, pointerEvents: "none" }),
    ],
  });
  // The keyboard reaches the same links in the table below the map, where they are in order.
  for (const link of map.querySelectorAll("a")) link.setAttribute("tabindex", -1);
  return map;
}

/** One area among the others of its set. */
function locatorMap({ id, half }, width) {
  const area = OUTLINES[half][id];
  const others = Object.values(OUTLINES[half]).filter((other) => other.set === area.set);
  const { options } = frame(corners(others), width);
  return Plot.plot({
    ...options,
    marks: [
      Plot.geo(others.map((other) => other.shape), { fill: "#e6e9ec" }),
      stateLines(),
      Plot.geo(area.shape, { fill: "var(--accent)", stroke: "var(--accent)", strokeWidth: 1.5 }),
    ],
  });
}

const spacing = (values) => d3.min(d3.pairs(d3.sort(new Set(values)), (a, b) => b - a)) ?? 1;
const diverging = (cells, label) => {
  const reach = d3.max(cells, (cell) => Math.abs(cell.value)) || 1;
  return { type: "diverging", domain: [-reach, reach], legend: true, ticks: 5, label };
};

/** Cells of `lat`, `lon` and `value` over land. Brown is dry. */
function landMap(cells, width, label, colour = diverging(cells, label)) {
  const [dx, dy] = ["lon", "lat"].map((axis) => spacing(cells.map((cell) => cell[axis])) / 2);
  const ring = ({ lon, lat }) => [[-1, -1], [-1, 1], [1, 1], [1, -1], [-1, -1]].map(([i, j]) => [lon + i * dx, lat + j * dy]);
  return Plot.plot({
    ...frame(cells.flatMap(ring), width).options,
    color: { scheme: "BrBG", reverse: true, ...colour },
    marks: [
      Plot.geo(cells, { geometry: (cell) => ({ type: "Polygon", coordinates: [ring(cell)] }), fill: "value", stroke: "value", strokeWidth: 0.5 }),
      stateLines(),
    ],
  });
}

/** The same over the sea, centred on the Pacific unless that would split a regional domain in two. */
function seaMap(cells, width, label) {
  const span = (lons) => d3.max(lons) - d3.min(lons);
  const [given, eastward] = [cells.map((cell) => cell.lon), cells.map((cell) => (cell.lon + 360) % 360)];
  const lons = span(eastward) < span(given) + 30 ? eastward : given;
  const [dx, dy] = [spacing(lons) / 2, spacing(cells.map((cell) => cell.lat)) / 2];
  const degrees = (lon) => ((lon + 360) % 360 <= 180 ? `${(lon + 360) % 360}°E` : `${(360 - lon) % 360}°W`);
  return Plot.plot({
    width,
    height: 0.55 * width,
    x: { tickFormat: degrees, ticks: 5 },
    y: { tickFormat: (lat) => `${Math.abs(lat)}°${lat < 0 ? "S" : "N"}`, ticks: 5 },
    color: { scheme: "BuRd", ...diverging(cells, label) },
    marks: [
      Plot.frame({ fill: "#d9dcdf" }),
      Plot.rect(cells, { x1: (_, i) => lons[i] - dx, x2: (_, i) => lons[i] + dx, y1: (c) => c.lat - dy, y2: (c) => c.lat + dy, fill: "value", stroke: "value" }),
    ],
  });
}
