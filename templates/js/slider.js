// The confidence slider. It only adds up what Python counted at each step, so it is exact.
const data = page.data("slider-data");
const slider = document.getElementById("confidence");
const output = document.querySelector(".slider output");
const cutNames = page.all("[data-cut-name]");
const configured = { name: cutNames[0].textContent, output: output?.value };

page.tallyOf = (label) => data.classes[label] ?? data.overall;
page.cutName = (step) => (step === null ? configured.name : `confidence ${page.cut(step / 100)}`);

function texts(tally) {
  const { tp, fp, fn, precision, recall, f1 } = page.measure(tally, page.step);
  return {
    tp: page.count(tp),
    fp: page.count(fp),
    fn: page.count(fn),
    precision: page.decimal(precision),
    recall: page.decimal(recall),
    f1: page.decimal(f1),
    fp_per_image: page.decimal(fp / data.images, 2),
    fn_per_image: page.decimal(fn / data.images, 2),
    cut: page.cut(page.step === null ? tally.cut : page.step / 100),
  };
}

const views = page.all("header, tr[data-label]").map((root) => ({
  tally: page.tallyOf(root.dataset.label),
  cells: page.all("[data-live]", root).map((cell) => [cell.dataset.live, cell.firstChild]),
}));

function move(step) {
  if (step === page.step) return;
  page.step = step;
  slider.value = step === null ? slider.defaultValue : step / 100;
  output.value = step === null ? configured.output : page.cut(step / 100);
  for (const name of cutNames) name.textContent = page.cutName(step);
  document.documentElement.classList.toggle("moved", step !== null);
  for (const button of page.all(".button[data-cut]"))
    button.ariaPressed = stepOf(button.dataset.cut) === step;
  for (const { tally, cells } of views) {
    const values = texts(tally);
    for (const [key, text] of cells) if (text.data !== values[key]) text.data = values[key];
  }
  document.querySelector(".classes").dispatchEvent(new Event("revalued"));
  document.dispatchEvent(new Event("cut"));
}

const stepOf = (cut) => Math.round(cut * 100);

for (const type of ["input", "change"]) slider?.addEventListener(type, () => move(stepOf(slider.value)));
page.onClick("[data-cut]", (button) => move(stepOf(button.dataset.cut)));
page.onClick("#reset", () => move(null));
