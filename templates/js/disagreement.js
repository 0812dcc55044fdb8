// Tints where a predicted mask and its label disagree.
let clips = 0;

/** What `box` encloses and `other` does not. */
function outside(box, other, role) {
  const id = `outside-${clips++}`;
  const { width, height } = box.view;
  const everywhereElse = page.svg("path", {
    d: `M-1 -1H${width + 1}V${height + 1}H-1z${other.path}`,
    "clip-rule": "evenodd",
  });
  const tint = page.svg("path", { class: `tint ${role}`, d: box.path, "clip-path": `url(#${id})` });
  return [page.svg("clipPath", { id }, everywhereElse), tint];
}

/** The two are a prediction and a label, in either order. Nothing if one is absent, or has no outline. */
page.drawDisagreement = (box, partner) => {
  if (!(box.path && partner?.path)) return [];
  const [label, prediction] = box.object ? [box, partner] : [partner, box];
  return [...outside(prediction, label, "fp"), ...outside(label, prediction, "fn")];
};
