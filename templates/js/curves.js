// Shows one class's curves or all classes', and marks the slider's cut on them.
const choice = document.getElementById("curve-class");
const STEPS = Array.from({ length: 101 }, (_, step) => step);
const hundredths = STEPS.map((step) => step / 100);
const label = () => (choice.value ? Number(choice.value) : undefined);

function mark() {
  const tally = page.tallyOf(label());
  const { precision, recall } = page.measure(tally, page.step);
  const cut = page.step === null ? tally.cut : page.step / 100;
  const name = cut === null ? "as configured" : page.cut(cut);
  page.markChart("by-recall", { x: recall, y: precision, label: name });
  page.markChart("by-cut", cut === null ? null : { x: cut, label: name });
}

function showClass() {
  const tally = page.tallyOf(label());
  const sweep = STEPS.map((step) => page.measure(tally, step));
  const lines = ["precision", "recall", "f1"].map((key) => ({ y: sweep.map((counts) => counts[key]) }));
  const best = { x: [tally.best[1]], y: [tally.best[0]] };
  const curve = tally.curve && {
    name: page.classes[label()],
    x: hundredths,
    y: tally.curve.map((y) => y / 1000),
  };
  page.overrideSeries("by-cut", [...lines, best]);
  page.overrideSeries("by-recall", [curve]);
  mark();
}

if (choice) {
  choice.addEventListener("change", showClass);
  document.addEventListener("cut", mark);
  mark();
}
