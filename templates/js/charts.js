// Draws the charts with Plotly, after the rest of the page works.
const charts = page.all(".chart").map((figure) => ({
  id: figure.id,
  plot: figure.querySelector(".plot"),
  spec: JSON.parse(figure.querySelector("script").textContent),
  marker: null,
  width: 0,
}));
const MARGIN = { l: 48, r: 10, t: 8, b: 42 };
const PAUSE_MILLISECONDS = 700;
let librarySource = null;

const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
// Plotly reads its labels as a subset of HTML.
const asText = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

function trace({ name, x, y, colour, style }) {
  const dash = { dash: "7px,4px", dot: "2px,3px" }[style] ?? "solid";
  return {
    x,
    y,
    name: asText(name),
    mode: style === "points" ? "lines+markers" : "lines",
    line: { color: token(colour), width: 2, dash },
    marker: { size: x.length === 1 ? 10 : 6 },
    hovertemplate: "%{y:,.3~f}",
    cliponaxis: false,
  };
}

function axis(title, range) {
  const spare = range ? (range[1] - range[0]) * 0.015 : 0;
  return {
    title: { text: asText(title), standoff: 8, font: { size: 12 } },
    range: range && [range[0] - spare, range[1] + spare],
    gridcolor: token("rule"),
    zeroline: false,
    fixedrange: true,
    nticks: 7,
    spikethickness: 1,
  };
}

function draw(chart) {
  const width = chart.plot.clientWidth;
  if (!librarySource || !width) return;
  if (!window.Plotly) document.head.append(page.html("script", {}, librarySource));
  const { plot, spec } = chart;
  const layout = {
    width,
    height: plot.clientHeight,
    margin: MARGIN,
    font: { family: token("font"), size: 12, color: token("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    hovermode: "x unified",
    hoverlabel: { bgcolor: token("surface"), bordercolor: token("edge"), font: { color: token("ink") } },
    xaxis: axis(spec.x_title, spec.x_range),
    yaxis: { ...axis(spec.y_title, spec.y_range), rangemode: "tozero" },
  };
  Plotly.react(plot, spec.series.map(trace), layout, { displayModeBar: false });
  chart.width = width;
  placeMarker(chart);
}

/** A dot, or with no `y` an upright line. It lies over the chart, which is far quicker than redrawing. */
function placeMarker({ plot, marker, width }) {
  plot.querySelector(".marker")?.remove();
  if (!width || !marker || Number.isNaN(marker.x + (marker.y ?? 0))) return;
  const share = (value, [low, high]) => (value - low) / (high - low);
  const left = MARGIN.l + share(marker.x, plot.layout.xaxis.range) * (width - MARGIN.l - MARGIN.r);
  const height = plot.layout.height - MARGIN.t - MARGIN.b;
  const upright = marker.y === undefined;
  const top = MARGIN.t + (upright ? 0 : (1 - share(marker.y, plot.layout.yaxis.range)) * height);
  const style = `left:${left}px;top:${top}px;${upright ? `height:${height}px` : ""}`;
  const side = marker.x > (upright ? 0.7 : 0.25) ? "left" : "right";
  const kind = `marker ${upright ? "upright" : "point"} ${side}`;
  plot.append(page.html("div", { class: kind, style }, page.html("span", {}, marker.label)));
}

page.markChart = (id, marker) => {
  for (const chart of charts.filter((each) => each.id === id)) {
    chart.marker = marker;
    placeMarker(chart);
  }
};

/** Lays `changes` over a chart's series, in their order. */
page.overrideSeries = (id, changes) => {
  const chart = charts.find((each) => each.id === id);
  chart.given ??= chart.spec.series;
  chart.spec.series = chart.given.map((series, index) => ({ ...series, ...changes[index] }));
  for (const [index, entry] of page.all(".legend li", chart.plot.parentElement).entries()) {
    entry.lastChild.data = chart.spec.series[index].name;
  }
  draw(chart);
};

async function drawInTurn() {
  for (const chart of charts) {
    await new Promise((resolve) => setTimeout(resolve));
    if (chart.width !== chart.plot.clientWidth) draw(chart);
  }
}

function drawAll() {
  for (const chart of charts) draw(chart);
}

// Starting Plotly holds up the page for a moment. While someone uses the page, that waits until a chart
// is near, so it cannot delay the slider. A page left alone, as for a screenshot, draws after a pause.
let leftAlone = true;
for (const type of ["pointerover", "pointerdown", "keydown", "input", "wheel"]) {
  addEventListener(type, () => (leftAlone = false), { once: true, passive: true });
}
const near = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && start(), {
  rootMargin: "100% 0px",
});

function start() {
  near.disconnect();
  drawInTurn();
}

page.chartLibrary.then((source) => {
  librarySource = source;
  for (const { plot } of charts) near.observe(plot);
  requestAnimationFrame(() => setTimeout(() => leftAlone && start(), PAUSE_MILLISECONDS));
});
addEventListener("resize", () => window.Plotly && drawInTurn());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
matchMedia("print").addEventListener("change", drawAll);
