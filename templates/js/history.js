// Gives sections and images an address, and each open dialog a step of history, so that Back closes it.
let dialogs = [];
let isReturning = false;

// MLflow's pane and a notebook's frame take only their own address with another ending.
const addressWith = (hash) => location.href.split("#")[0] + hash;
const depth = () => history.state?.dialogs ?? 0;

/** Brings the history in line with the dialogs that are open. */
function record() {
  dialogs = dialogs.filter(({ dialog }) => dialog.open);
  if (isReturning) return;
  if (depth() > dialogs.length) {
    isReturning = true;
    history.go(dialogs.length - depth());
    return;
  }
  while (depth() < dialogs.length) history.pushState({ dialogs: depth() + 1 }, "");
  const hash = dialogs.at(-1)?.hash;
  if (hash) history.replaceState(history.state, "", addressWith(hash));
}

page.openDialog = (dialog) => {
  if (dialog.open) return;
  dialogs = dialogs.filter((each) => each.dialog.open);
  dialog.showModal();
  dialogs.push({ dialog });
  record();
};

/** Names the image that the topmost dialog shows. Only a page with a list of images could open it again. */
page.addressImage = (name) => {
  if (!page.openImage) return;
  dialogs.at(-1).hash = `#${new URLSearchParams({ image: name })}`;
  record();
};

page.addressSection = (hash) => hash !== location.hash && history.pushState(null, "", addressWith(hash));

function follow() {
  const name = new URLSearchParams(location.hash.slice(1)).get("image");
  // Closing the image then leads to the page, and not away from it.
  history.replaceState(null, "", addressWith(name === null ? location.hash : "#images"));
  if (name !== null) page.openImage(name);
}

addEventListener("popstate", () => {
  if (isReturning) {
    isReturning = false;
    record();
    return;
  }
  for (const { dialog } of dialogs.splice(depth()).reverse()) dialog.close();
  if (!dialogs.length) follow();
});
addEventListener("DOMContentLoaded", follow);

page.onClick("[data-close]", (button) => button.closest("dialog").close());
for (const dialog of page.all("dialog")) {
  dialog.addEventListener("close", record);
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
}
