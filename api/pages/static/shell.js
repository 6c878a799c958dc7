// Pages work as plain HTML. These attributes make them livelier:
//
//   form[method=post]        is sent in the background, so a refusal shows inside it (not if data-plain)
//   form[data-confirm=TEXT]  asks first
//   form[data-target=#ID]    puts the answer, a part of a page, in that element
//   [data-autosubmit]        sends its form when it changes
//   [data-refresh=URL]       is replaced by that part every two seconds, while the part has the attribute
//   [data-load=URL]          is filled with that part once it is in view
//   button[data-copy=#ID]    copies that element's text
//   details[data-menu]       closes on Escape, or on a click elsewhere

const PART = { "X-InForce-Part": "1" };
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

function offline() {
  const alert = document.createElement("div");
  Object.assign(alert, { className: "alert bad", role: "alert", tabIndex: -1 });
  alert.dataset.problem = "";
  alert.textContent = document.body.dataset.offline;
  return alert;
}

function complain(form, problem) {
  form.prepend(problem);
  problem.focus();
}

function go(address) {
  const next = new URL(address, location);
  const samePage = next.pathname === location.pathname && next.search === location.search;
  if (samePage && next.hash) location.hash = next.hash;
  if (samePage) location.reload();
  else location.assign(next);
}

async function send(form, submitter) {
  const target = form.dataset.target && document.querySelector(form.dataset.target);
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), location);
  const data = new FormData(form, submitter);
  const options = { headers: { "X-InForce-Form": "1", ...(target ? PART : {}) } };
  if (form.getAttribute("method") === "post") {
    const hasFiles = form.querySelector("[type=file]");
    Object.assign(options, { method: "POST", body: hasFiles ? data : new URLSearchParams(data) });
  } else {
    url.search = new URLSearchParams(data);
  }
  const response = await fetch(url, options);
  if (response.headers.has("Location")) return go(response.headers.get("Location"));
  const html = await response.text();
  const page = parsed(html);
  const problem = page.querySelector("[data-problem]");
  if (problem || (!response.ok && !page.querySelector("main"))) {
    target?.replaceChildren();
    complain(form, problem ?? offline());
  } else if (target) {
    target.innerHTML = html;
  } else {
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.title = page.title;
    document.querySelector("main").focus();
  }
  watch();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  const inBackground = form.getAttribute("method") === "post" || form.dataset.target;
  if (!inBackground || "plain" in form.dataset || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.querySelector("[data-problem]")?.remove();
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch {
    complain(form, offline());
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-autosubmit]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-copy]")?.dataset.copy;
  if (source) {
    getSelection().selectAllChildren(document.querySelector(source));
    navigator.clipboard?.writeText(document.querySelector(source).textContent);
  }
  for (const menu of document.querySelectorAll("[data-menu][open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector("[data-menu][open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

async function load(element, url) {
  try {
    const response = await fetch(url, { headers: PART });
    const html = await response.text();
    if (response.ok) element.innerHTML = html;
    else element.replaceChildren(parsed(html).querySelector("[data-problem]") ?? offline());
  } catch {
    element.replaceChildren(offline());
  }
  watch();
}

const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    load(target, target.dataset.load);
    delete target.dataset.load;
  }
});

function watch() {
  document.querySelectorAll("[data-load]").forEach((element) => inView.observe(element));
}

async function refresh(element) {
  const response = await fetch(element.dataset.refresh, { headers: PART });
  if (response.status === 401) location.reload();
  if (!response.ok) return;
  const fresh = parsed(await response.text()).body.firstElementChild;
  if (fresh.isEqualNode(element)) return;
  // Someone at the keyboard keeps their place.
  const keyOf = (node) => node?.getAttribute("href") ?? node?.form?.getAttribute("action");
  const focused = element.contains(document.activeElement) && keyOf(document.activeElement);
  element.replaceWith(fresh);
  if (focused) [...fresh.querySelectorAll("a, button")].find((node) => keyOf(node) === focused)?.focus();
}

async function keepFresh() {
  if (!document.hidden) await Promise.allSettled([...document.querySelectorAll("[data-refresh]")].map(refresh));
  setTimeout(keepFresh, 2000);
}

watch();
setTimeout(keepFresh, 2000);
