// Keeps the three ticks while the reviewer moves between tabs, but only for the digest ticked.

const form = document.querySelector("#approval");
const ticks = [...document.querySelectorAll("[name=confirm]:enabled")];

if (ticks.length) {
  const key = `confirmed ${form.action}`;
  const progress = document.querySelector("#progress");
  const digest = form.elements.digest.value;
  const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  const report = () => (progress.textContent = progress.dataset.left.replace("#", ticked().length));

  const [seen, ...kept] = JSON.parse(sessionStorage.getItem(key)) ?? [];
  for (const tick of ticks) {
    tick.checked = seen === digest && kept.includes(tick.value);
    tick.addEventListener("change", () => {
      sessionStorage.setItem(key, JSON.stringify([digest, ...ticked()]));
      report();
    });
  }
  if (ticked().length) report();
  form.addEventListener("submit", () => sessionStorage.removeItem(key));
}

// Typing a date means that it starts on that date.
document.addEventListener("input", ({ target }) => {
  if (target.name === "effective_from" && target.value) target.form.elements.starts.value = "on";
});
