// Offers a tree's values as one types, in each field that is named after the tree.

const source = document.querySelector("[data-values]");
const trees = source?.dataset.trees.split(" ") ?? [];
const LAST_OF_A_LIST = /[^,，、;；]*$/;

function offerValues(input, dimension, id) {
  const label = input.previousElementSibling.textContent;
  const list = Object.assign(document.createElement("ul"), { id, className: "options", role: "listbox", hidden: true, ariaLabel: label, tabIndex: -1 });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", ariaLabel: label });
  input.setAttribute("aria-controls", id);
  input.after(list);
  const typed = () => (input.name.startsWith("scope.") ? input.value.match(LAST_OF_A_LIST)[0] : input.value);
  const active = () => list.querySelector("[aria-selected=true]");
  let asked;

  function show(open) {
    list.hidden = !open;
    input.ariaExpanded = String(open);
    input.removeAttribute("aria-activedescendant");
    active()?.removeAttribute("aria-selected");
  }

  async function suggest() {
    const mine = (asked = `${source.dataset.values}?${new URLSearchParams({ dimension, q: typed().trim() })}`);
    const response = await fetch(mine, { headers: { "X-InForce-Part": "1" } }).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    if (mine !== asked || document.activeElement !== input) return;
    list.innerHTML = html;
    show(list.children.length > 0);
  }

  function choose(option) {
    const before = input.value.slice(0, input.value.length - typed().length);
    input.value = before + (before && " ") + option.dataset.value;
    asked = null;
    show(false);
  }

  function move(step) {
    const options = [...list.children];
    const index = active() ? options.indexOf(active()) + step : Math.min(step, 0);
    show(true);
    const next = options.at(index % options.length);
    Object.assign(next, { id: `${id}-${options.indexOf(next)}`, ariaSelected: "true" });
    input.setAttribute("aria-activedescendant", next.id);
    next.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("input", suggest);
  input.addEventListener("click", suggest);
  input.addEventListener("blur", () => show(false));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) list.hidden ? suggest() : move(step);
    else if (event.key === "Enter" && active()) choose(active());
    else if (event.key === "Escape") show(false);
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
  list.addEventListener("click", (event) => {
    event.preventDefault(); // Or the label around it would click the field, and open it again.
    const option = event.target.closest("[role=option]");
    if (option) choose(option);
  });
}

document.querySelectorAll("input[name]").forEach((input, number) => {
  const dimension = input.dataset.tree ?? input.name.match(/^(?:fact|scope\.\d+)\.([^.]+)/)?.[1];
  if (trees.includes(dimension)) offerValues(input, dimension, `options-${number}`);
});
