// Shows one whole image with its boxes, and steps through the list that it was opened from.
const dialog = document.getElementById("viewer");
const svg = dialog.querySelector("svg");
const [tip, peek, lacks] = [".tip", ".peek", ".lacks"].map((selector) => dialog.querySelector(selector));
const [photo, layer, highlight, names] = Array.from({ length: 4 }, () => svg.appendChild(page.svg("g")));
const zoom = page.zoomable(svg, rescale);
const NAME_PIXELS = 12;
const ORDER = ["below", "ignored", "labelled", "tp", "fp", "fn", "doubted", "predicted"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 0.625, 0: 0 };
const NO_VIEW = { width: 1, height: 1, boxes: [] };

let list = null;
let position = 0;
/** A `view` and its `step`; perhaps its chosen `box`, the change that it `marks`, or a `suspect`. */
let item = { view: NO_VIEW };
let chosen = null;
let hovered = null;
let drawn = [];
let unit = 1;
let hasOriginal = false;
let pressed = null;

const isOn = (name) => dialog.querySelector(`input[name="${name}"]`)?.checked ?? true;
const isTinted = () => dialog.querySelector("input[name=differences]")?.checked;
const roleOf = (box) => (item.suspect ? item.suspect.roleOf(box) : page.statusOf(box, item.step));

async function show(next) {
  const wanted = (next + list.count) % list.count;
  position = wanted;
  const found = await list.at(wanted);
  if (position !== wanted) return;
  const before = dialog.open ? item.view : NO_VIEW;
  item = { ...found, view: found.view ?? { ...NO_VIEW, name: found.name ?? "Image" } };
  const { view, step, suspect } = item;
  if (!dialog.open) {
    page.openDialog(dialog);
    svg.focus();
  }
  page.addressImage(view.name);
  const leftOut = page.leftOut(view, step);
  const notes = [
    `${page.count(position + 1)} of ${page.count(list.count)}`,
    view.run?.name,
    !suspect && page.thresholdName?.(step),
    leftOut && `${page.count(leftOut)} not drawn, for lack of room in this page`,
  ];
  document.getElementById("viewer-title").textContent = view.name;
  document.getElementById("viewer-note").textContent = notes.filter(Boolean).join(" · ");
  dialog.classList.toggle("reviewing", Boolean(suspect));
  dialog.dispatchEvent(new CustomEvent("shown", { detail: item }));
  page.showCounts(dialog, view, step);
  if (before.image !== view.image || !found.view) showPhoto(found.view);
  [chosen, hovered] = [item.box, null];
  // The same picture from another run keeps its zoom, so that the two can be flicked between.
  zoom.open(view, before.image === view.image && before.run !== view.run);
  if (suspect?.window) zoom.fit(suspect.window);
  drawBoxes();
}

function showPhoto(view) {
  const lacking = (why) => {
    if (view && view.image !== item.view.image) return;
    lacks.textContent = why.includes("this file") ? `${why}. ${page.whereTheRestIs}` : why;
    lacks.hidden = false;
  };
  lacks.hidden = true;
  hasOriginal = !(view && page.isInSample(view.image));
  photo.replaceChildren(view ? page.drawPhoto(view, lacking) : "");
  if (!view) lacking("Not in this file");
}

function drawBoxes() {
  const isShown = (box) => (item.suspect ? roleOf(box) : page.isDrawn(box, roleOf(box)) && isOn(roleOf(box)));
  drawn = item.view.boxes
    .filter((box) => box === item.box || isShown(box))
    .sort((a, b) => ORDER.indexOf(roleOf(b)) - ORDER.indexOf(roleOf(a)));
  // Marking every sort of change at once would mark most of an image.
  const marks = item.marks ?? item.box?.change ?? -1;
  const changed = item.view.boxes.filter((box) =>
    marks < 0 ? box.object && box.change >= 0 : box.change === marks,
  );
  // A found label is drawn too once it is chosen, and its pair must not be tinted twice.
  const hits = isTinted() ? drawn.filter((box) => !box.object && roleOf(box) === "tp") : [];
  layer.replaceChildren(
    ...hits.flatMap((box) => page.drawDisagreement(box, page.partnerOf(box, item.step))),
    ...changed.flatMap((box) => page.drawBox(box, "marked")),
    ...drawn.toReversed().flatMap((box) => page.drawBox(box, roleOf(box))),
  );
  if (!drawn.includes(chosen)) chosen = null;
  hovered = null;
  drawNames();
  explain();
}

function drawNames() {
  const nameOf = item.suspect?.nameOf ?? ((box) => `${roleOf(box).toUpperCase()} ${page.nameOf(box)}`);
  const named = isOn("names") ? drawn : [];
  names.replaceChildren(page.drawNames(named, nameOf, svg.viewBox.baseVal, NAME_PIXELS * unit));
}

/** The chosen box keeps its tip. Another that the pointer is on is told of in the corner. */
function explain() {
  const box = chosen ?? hovered;
  const describe = item.suspect?.nameOf ?? ((each) => page.describe(each, item.step));
  tip.hidden = !box;
  peek.hidden = !(chosen && hovered && hovered !== chosen);
  highlight.replaceChildren();
  if (!box) return;
  const partner = !item.suspect && page.partnerOf(box, item.step);
  if (isTinted() && roleOf(box) !== "tp") highlight.append(...page.drawDisagreement(box, partner));
  if (partner && !drawn.includes(partner)) highlight.append(...page.drawBox(partner, "below"));
  highlight.append(page.svg("path", { class: `box chosen ${roleOf(box)}`, d: page.outline(box) }));
  tip.textContent = describe(box);
  placeTip(box);
  if (peek.hidden) return;
  highlight.append(page.svg("path", { class: `box hovered ${roleOf(hovered)}`, d: page.outline(hovered) }));
  peek.textContent = describe(hovered);
}

/** Under the box, or above it where there is no room. */
function placeTip(box) {
  const visible = svg.viewBox.baseVal;
  const [left, top] = [(box.x - visible.x) / unit, (box.y - visible.y) / unit];
  const lowest = svg.clientHeight - tip.offsetHeight - 4;
  const under = top + box.h / unit + 8;
  tip.style.left = "0";
  tip.style.top = `${Math.max(4, Math.min(lowest, under > lowest ? top - tip.offsetHeight - 22 : under))}px`;
  tip.style.left = `${Math.max(4, Math.min(left, svg.clientWidth - tip.offsetWidth - 4))}px`;
}

function rescale(unitsPerPixel, factor) {
  unit = unitsPerPixel;
  drawNames();
  if (chosen ?? hovered) placeTip(chosen ?? hovered);
  // The embedded picture may be reduced, which shows once it is enlarged.
  if (factor > 1 && !hasOriginal) {
    hasOriginal = true;
    page.addOriginal(photo.firstChild, item.view);
  }
}

function boxUnder(event) {
  const { x, y } = zoom.pointAt(event);
  const reach = 4 * unit;
  const near = (at, start, length) => at > start - reach && at < start + length + reach;
  const under = drawn.filter((box) => near(x, box.x, box.w) && near(y, box.y, box.h));
  return under.sort((a, b) => a.w * a.h - b.w * b.h)[0];
}

function hover(box) {
  if (box === hovered) return;
  hovered = box;
  explain();
}

function stepBox(direction) {
  const current = drawn.indexOf(chosen ?? hovered);
  chosen = drawn.at(((current < 0 ? Math.min(0, -direction) : current) + direction) % drawn.length);
  hovered = null;
  explain();
  if (chosen) zoom.centre(chosen);
}

function zoomBy(factor) {
  zoom.zoomBy(factor);
  if (chosen) zoom.centre(chosen);
}

dialog.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [across, down] = ARROWS[event.key] ?? [];
  if (event.key in ZOOM_KEYS) zoomBy(ZOOM_KEYS[event.key]);
  else if (across === undefined) return;
  else if (event.shiftKey) zoom.panBy(across * 60, down * 60);
  else if (across) show(position + across);
  else stepBox(down);
  event.preventDefault();
});
dialog.addEventListener("change", drawBoxes);
svg.addEventListener("pointermove", (event) => hover(boxUnder(event)));
svg.addEventListener("pointerleave", () => hover(null));
svg.addEventListener("pointerdown", (event) => (pressed = event));
svg.addEventListener("click", (event) => {
  const wasDragged = Math.hypot(event.clientX - pressed?.clientX, event.clientY - pressed?.clientY) > 5;
  if (wasDragged) return;
  chosen = boxUnder(event);
  explain();
});
page.onClick("#viewer [data-step]", (button) => show(position + Number(button.dataset.step)));
page.onClick("#viewer [data-zoom]", (button) => zoomBy(Number(button.dataset.zoom)));

/** `at` gives the item at a position, or a promise of it. */
page.openViewer = (count, at, start) => {
  list = { count, at };
  return show(start);
};

page.onClick("[data-view]", (tile) => {
  const tiles = page.all("[data-view]:not([hidden])", tile.closest(".gallery, .crops") ?? tile.parentElement);
  const drawnAt = tile.closest("[data-drawn-at]")?.dataset.drawnAt;
  const fixedStep = drawnAt ? Number(drawnAt) : null;
  const step = tile.closest("[data-follows]") ? page.step : fixedStep;
  const at = async (index) => {
    const { run, image } = page.views[tiles[index].dataset.view];
    const view = await page.view(run, image);
    const { box, marks } = tiles[index].dataset;
    return { view, step, box: page.boxAt(view, Number(box)), marks: marks && Number(marks) };
  };
  page.openViewer(tiles.length, at, tiles.indexOf(tile));
});
