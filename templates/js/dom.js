// Builds elements. Names from the user's files only ever become text nodes or attribute values.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

page.html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
page.svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
page.all = (selector, root = document) => [...root.querySelectorAll(selector)];
page.data = (id) => JSON.parse(document.getElementById(id).textContent);

page.onClick = (selector, handle) =>
  document.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) handle(target, event);
  });

/** Shows the first `limit` of a list, with a button for the rest. Returns the function that takes the list. */
page.shortList = (after, limit) => {
  const button = page.html("button", { type: "button", class: "button" });
  const note = page.html("span", { class: "note", role: "status" });
  const more = page.html("div", { class: "more" }, button, note);
  let items = [];
  let expanded = false;

  function show(list) {
    items = list;
    for (const [index, item] of items.entries()) item.classList.toggle("beyond", !expanded && index >= limit);
    button.hidden = items.length <= limit;
    button.textContent = expanded ? "Show fewer" : `Show all ${items.length.toLocaleString("en-US")}`;
    note.textContent = items.length ? "" : "Nothing matches.";
    more.hidden = button.hidden && items.length > 0;
  }

  button.addEventListener("click", () => {
    expanded = !expanded;
    show(items);
    if (!expanded) button.scrollIntoView({ block: "nearest" });
  });
  after.after(more);
  return show;
};

for (const list of page.all("[data-short]"))
  page.shortList(list, Number(list.dataset.short))([...list.children]);
page.onClick("[data-close]", (button) => button.closest("dialog").close());
for (const dialog of page.all("dialog")) {
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
}
