// Writes numbers digit for digit as reporter/numerals.py does.
const whole = new Intl.NumberFormat("en-US");
const halfEven = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 3,
  roundingMode: "halfEven",
});

page.count = (value) => whole.format(value);

page.decimal = (value) => {
  if (!Number.isFinite(value)) return "n/a";
  // Only sixteenths lie exactly between two thousandths, where toFixed rounds up and Python to even.
  const text = Number.isInteger(value * 16) ? halfEven.format(value) : value.toFixed(3);
  if (value > 0 && text === "0.000") return "<0.001";
  return value < 1 && text === "1.000" ? ">0.999" : text;
};

/** The counts and ratios of a tally from Python, at a step of the slider or, for null, as configured. */
page.measure = (tally, step) => {
  let [tp, fp, fn] = tally.configured;
  if (step !== null) {
    const objects = tp + fn;
    [tp, fp] = [remaining(tally.tp, step), remaining(tally.fp, step)];
    fn = objects - tp;
  }
  return { tp, fp, fn, precision: tp / (tp + fp), recall: tp / (tp + fn), f1: (2 * tp) / (2 * tp + fp + fn) };
};

function remaining(losses, step) {
  let total = 0;
  for (let index = losses.length - 2; index >= 0 && losses[index] >= step; index -= 2) {
    total += losses[index + 1];
  }
  return total;
}
