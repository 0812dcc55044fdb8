// Draws the line charts as SVG. Colours are the stylesheet's, so dark mode and print need no code.
const MARGIN = { left: 48, right: 12, top: 10, bottom: 42 };
const PIXELS_PER_TICK = { x: 80, y: 44 };
const number = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

const charts = new Map(
  page.all(".chart").map((figure) => {
    const spec = JSON.parse(figure.querySelector("script").textContent);
    const chart = { figure, plot: figure.querySelector(".plot"), spec, series: spec.series, marker: null };
    return [figure.id, chart];
  }),
);

const isPoint = ({ x, y }) => Number.isFinite(x) && Number.isFinite(y);
const pointsOf = (line) => line.x.map((x, index) => ({ x, y: line.y[index] }));

/** The range, round ticks, and the way from a value to a pixel between `start` and `end` and back. */
function axis([low, highest], start, end, pixelsPerTick) {
  const high = highest > low ? highest : low + 1;
  const rough = ((high - low) * pixelsPerTick) / Math.abs(end - start);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return {
    start,
    end,
    ticks: Array.from({ length }, (_, index) => (first + index) * step),
    pixel: (value) => start + ((value - low) / (high - low)) * (end - start),
    value: (pixel) => low + ((pixel - start) / (end - start)) * (high - low),
  };
}

function frame({ spec, x, y }) {
  const label = (text, attributes) => page.svg("text", attributes, text);
  const grid = [
    ...x.ticks.map((tick) => `M${x.pixel(tick)} ${y.start}V${y.end}`),
    ...y.ticks.map((tick) => `M${x.start} ${y.pixel(tick)}H${x.end}`),
  ];
  return [
    page.svg("path", { class: "grid", d: grid.join("") }),
    ...x.ticks.map((tick) => label(number.format(tick), { x: x.pixel(tick), y: y.start + 17 })),
    ...y.ticks.map((tick) =>
      label(number.format(tick), { class: "left", x: x.start - 6, y: y.pixel(tick) + 4 }),
    ),
    label(spec.x_title, { x: (x.start + x.end) / 2, y: y.start + 37 }),
    label(spec.y_title, { transform: `translate(11 ${(y.start + y.end) / 2}) rotate(-90)` }),
  ];
}

const dot = ({ x, y }, point, r) => page.svg("circle", { cx: x.pixel(point.x), cy: y.pixel(point.y), r });

/** A missing value leaves a gap. A value with no neighbour gets a dot, or it would not show. */
function drawLine(chart, line) {
  const points = pointsOf(line);
  const has = (index) => isPoint(points[index] ?? {});
  const steps = points.map(({ x, y }, index) =>
    has(index) ? `${has(index - 1) ? "L" : "M"}${chart.x.pixel(x)} ${chart.y.pixel(y)}` : "",
  );
  const isDotted = (index) => line.style === "points" || !(has(index - 1) || has(index + 1));
  const dotted = points.filter((_, index) => has(index) && isDotted(index));
  return page.svg(
    "g",
    { class: `series ${line.style}`, style: `color:var(--${line.colour})` },
    page.svg("path", { d: steps.join("") }),
    ...dotted.map((point) => dot(chart, point, points.length === 1 ? 5 : 3)),
  );
}

function draw(chart) {
  const { plot, spec, series } = chart;
  const { clientWidth: width, clientHeight: height } = plot;
  if (width <= MARGIN.left + MARGIN.right) return;
  const points = series.flatMap(pointsOf).filter(isPoint);
  const [across, up] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const xRange = spec.x_range ?? [Math.min(...across), Math.max(...across)];
  const yRange = spec.y_range ?? [0, Math.max(0, ...up) * 1.05];
  chart.x = axis(xRange, MARGIN.left, width - MARGIN.right, PIXELS_PER_TICK.x);
  chart.y = axis(yRange, height - MARGIN.bottom, MARGIN.top, PIXELS_PER_TICK.y);
  const lines = series.map((line) => drawLine(chart, line));
  chart.svg = page.svg("svg", { viewBox: `0 0 ${width} ${height}` }, ...frame(chart), ...lines);
  plot.replaceChildren(chart.svg);
  drawMarker(chart);
}

/** A dot, or with no `y` an upright line. */
function drawMarker(chart) {
  const { svg, marker, x, y } = chart;
  svg?.querySelector(".marker")?.remove();
  if (!svg || !marker || Number.isNaN(marker.x + (marker.y ?? 0))) return;
  const upright = marker.y === undefined;
  const left = x.pixel(marker.x);
  const onLeft = marker.x > (upright ? 0.7 : 0.25);
  const place = {
    class: onLeft ? "left" : "right",
    x: left + (onLeft ? -8 : 8),
    y: upright ? y.start - 6 : Math.min(y.start - 6, y.pixel(marker.y) + 18),
  };
  const sign = upright ? page.svg("path", { d: `M${left} ${y.start}V${y.end}` }) : dot(chart, marker, 6);
  svg.append(page.svg("g", { class: "marker" }, sign, page.svg("text", place, marker.label)));
}

function clearValues(chart) {
  for (const each of page.all(".reading", chart.plot)) each.remove();
}

/** The values of every line at the point that is nearest to `wanted` on the x axis. */
function showValues(chart, wanted) {
  clearValues(chart);
  const nearest = (points, to) => points.toSorted((a, b) => Math.abs(a.x - to) - Math.abs(b.x - to))[0];
  const lines = chart.series.map((line) => ({ line, points: pointsOf(line).filter(isPoint) }));
  const everyPoint = lines.flatMap(({ points }) => points);
  const at = nearest(everyPoint, wanted)?.x;
  if (at === undefined) return;
  const left = chart.x.pixel(at);
  const readings = lines
    .map(({ line, points }) => ({ line, point: nearest(points, at) }))
    .filter(({ point }) => point && Math.abs(chart.x.pixel(point.x) - left) < 4);
  const rule = page.svg("path", { d: `M${left} ${chart.y.start}V${chart.y.end}` });
  const dots = readings.map(({ point }) => dot(chart, point, 3.5));
  chart.svg.append(page.svg("g", { class: "reading" }, rule, ...dots));

  const rows = readings.map(({ line, point }) => {
    const key = page.html("i", { class: `line ${line.style}`, style: `color:var(--${line.colour})` });
    return page.html("p", {}, key, `${line.name} `, page.html("b", {}, number.format(point.y)));
  });
  const heading = page.html("p", { class: "note" }, `${chart.spec.x_title} ${number.format(at)}`);
  const tip = chart.plot.appendChild(page.html("div", { class: "reading values" }, heading, ...rows));
  const fitsRight = left + 12 + tip.offsetWidth < chart.plot.clientWidth;
  tip.style.left = `${Math.max(0, fitsRight ? left + 12 : left - 12 - tip.offsetWidth)}px`;
}

page.markChart = (id, marker) => drawMarker(Object.assign(charts.get(id), { marker }));

/** Lays `changes` over a chart's series, in their order, and says in its title whose they are. */
page.overrideSeries = (id, changes, subject) => {
  const chart = charts.get(id);
  chart.series = chart.spec.series.map((series, index) => ({ ...series, ...changes[index] }));
  for (const [index, entry] of page.all(".legend li", chart.figure).entries()) {
    entry.lastChild.data = chart.series[index].name;
  }
  chart.figure.querySelector("h3").textContent = chart.spec.title + (subject ? `: ${subject}` : "");
  draw(chart);
};

for (const chart of charts.values()) {
  const { plot } = chart;
  const point = (event) =>
    showValues(chart, chart.x.value(event.clientX - plot.getBoundingClientRect().left));
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  // A finger leaves as soon as it lifts, and its values are to stay.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && clearValues(chart));
  new ResizeObserver(() => draw(chart)).observe(plot);
}
matchMedia("print").addEventListener("change", () => charts.forEach(draw));
