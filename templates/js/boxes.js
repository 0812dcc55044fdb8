// What a box is at a step of the slider, and how that is said. A step of null is "as configured".
const { captions, errorTypes, missReasons, similarityName, backgroundSimilarity } = page.words;
const STATUS_NAMES = {
  tp: "Found (TP)",
  fp: "False alarm (FP)",
  fn: "Missed (FN)",
  below: "Below the threshold",
  ignored: "Ignored",
};

/** The slider's threshold in hundredths. */
page.step = null;

page.statusOf = (box, step) => {
  if (step === null) return box.status;
  if (box.confidence >= step * 10 || (box.object && box.statusIfKept === "ignored")) return box.statusIfKept;
  return box.object ? "fn" : "below";
};

/** A found object is shown by the prediction that found it. */
page.isDrawn = (box, status) => status !== "below" && !(box.object && status === "tp");

page.nameOf = (box) =>
  page.classes[box.label] +
  (box.object || box.confidence < 0 ? "" : ` ${page.decimal(box.confidence / 1000)}`);

/** See reporter/explain/reason_spans.py. */
const spansAt = (box, step) => box.spans.filter(({ first, last }) => first <= step && step <= last);

page.partnerOf = (box, step) => {
  if (step === null || !box.object) return box.partner;
  const isMatch = ({ partner }) => partner?.label === box.label && partner.statusIfKept !== "fp";
  const span = spansAt(box, step).find((each) => each.partner) ?? box.spans.find(isMatch);
  return span?.partner;
};

/** The type of an FP or the reason for an FN. */
function causeOf(box, step) {
  if (!box.object) return errorTypes[box.why] ?? "";
  if (page.statusOf(box, step) !== "fn") return "";
  return missReasons.at(step === null ? box.why : (spansAt(box, step)[0]?.why ?? -1));
}

/** The words under its crop. Only an object's change with the threshold. */
page.captionOf = (box, step) => {
  const partner = page.partnerOf(box, step);
  const named = (caption) => caption.replace("{}", () => page.classes[partner.label]);
  if (step === null || !box.object) return named(captions[box.caption]);
  const [found, ignored, takenFor] = captions;
  const status = page.statusOf(box, step);
  if (status !== "fn") return status === "tp" ? found : ignored;
  return partner && partner.label !== box.label ? named(takenFor) : causeOf(box, step);
};

page.describe = (box, step) => {
  const status = page.statusOf(box, step);
  const partner = page.partnerOf(box, step);
  const cause = causeOf(box, step).toLowerCase();
  const lines = [page.classes[box.label], STATUS_NAMES[status] + (cause && `: ${cause}`)];
  if (box.change >= 0) lines.push(page.changeNames[box.change]);
  if (!box.object && box.confidence >= 0) lines.push(`Confidence ${page.decimal(box.confidence / 1000)}`);
  if (box.object && partner) lines.push(`Predicted as ${page.nameOf(partner)}`);
  const iou = box.object && partner?.partner === box ? partner.iou : box.iou;
  const other = !box.object && partner ? ` with a labelled ${page.classes[partner.label]}` : "";
  if (iou >= 0) lines.push(`${similarityName} ${page.decimal(iou / 1000)}${other}`);
  else if (status === "fp") lines.push(`${similarityName} of ${backgroundSimilarity} or less with any label`);
  return lines.join("\n");
};

function heldCounts(view, step) {
  const counts = { tp: 0, fp: 0, fn: 0, ignored: 0 };
  for (const box of view.boxes) {
    const status = page.statusOf(box, step);
    if (page.isDrawn(box, status)) counts[status]++;
  }
  return counts;
}

const countsOf = (view, step) => (view.sweep ? page.measure(view.sweep, step) : heldCounts(view, step));

page.showCounts = (root, view, step) => {
  const counts = countsOf(view, step);
  for (const count of page.all("[data-count]", root)) {
    count.textContent = page.count(counts[count.dataset.count]);
  }
};

/** How many of an image's boxes did not fit in the page. */
page.leftOut = (view, step) => {
  const total = ({ tp, fp, fn }) => tp + fp + fn;
  return view.isPartial ? total(countsOf(view, step)) - total(heldCounts(view, step)) : 0;
};
