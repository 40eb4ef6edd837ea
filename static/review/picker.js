// The box that adds a point: ranked search, or the tree one level at a time.
import { showTrouble, troubleFor } from "../site/site.js";
import { byId, composing } from "./desk.js";

let actions;
let request = new AbortController();
let loading = Promise.resolve();

const options = () => [...byId("options").children];
const selected = () => byId("options").querySelector("[aria-selected=true]");

function select(option) {
  selected()?.removeAttribute("aria-selected");
  if (!option) return byId("search").removeAttribute("aria-activedescendant");
  option.ariaSelected = "true";
  byId("search").setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function show(html) {
  const list = byId("options");
  list.innerHTML = html;
  list.hidden = !html;
  byId("search").ariaExpanded = String(Boolean(html));
  Markup.render(list);
  const { top, bottom } = byId("search").getBoundingClientRect();
  const below = innerHeight - bottom;
  list.classList.toggle("below", below > top);
  list.style.setProperty("--room", `${Math.max(top, below) - 16}px`);
  select(list.querySelector("[data-point]") ?? list.lastElementChild);
}

function load(kind, parameters) {
  request.abort();
  const { signal } = (request = new AbortController());
  const url = `${byId("picker").dataset[kind]}?${new URLSearchParams(parameters)}`;
  loading = (async () => {
    try {
      const response = await fetch(url, { signal, headers: { "HX-Request": "true" } });
      showTrouble(troubleFor(response.status));
      show(response.ok ? await response.text() : "");
    } catch {
      if (signal.aborted) return;
      showTrouble("failed");
      show("");
    }
  })();
}

export function browse(under) {
  byId("search").value = "";
  byId("search").focus();
  load("browse", { under });
}

function close() {
  request.abort();
  show("");
}

function leave() {
  byId("search").value = "";
  byId("search").blur();
  close();
}

function choose(option, opening) {
  if (!option) return;
  const { point, under, propose, opens } = option.dataset;
  if (under !== undefined && (opening || opens !== undefined)) return browse(under);
  const typed = byId("search").value;
  leave();
  if (point) actions.add(point, option.querySelector(".point"));
  else actions.propose(typed, propose);
}

async function onKey(event) {
  if (composing(event)) return;
  const { key, target } = event;
  const atEnd = target.selectionStart === target.value.length;
  if (key === "Escape") return leave();
  if (key === "ArrowDown" || key === "ArrowUp") {
    event.preventDefault();
    const all = options();
    select(all[(all.indexOf(selected()) + (key === "ArrowDown" ? 1 : -1) + all.length) % all.length]);
  } else if (key === "ArrowRight" && atEnd && selected()?.matches("[data-point][data-under]")) {
    choose(selected(), true);
  } else if (key === "ArrowLeft" && !target.value) {
    choose(byId("option-up"));
  } else if (key === "Enter") {
    event.preventDefault();
    if (event.repeat) return;
    await loading; // a quick typist presses Enter before the last letter's results arrive
    if (selected()) choose(selected());
    else if (!target.value) leave();
  }
}

function onInput({ target }) {
  if (target.value.trim()) load("search", { q: target.value });
  else close();
}

/** `add(id, label)` and `propose(name, parent)` are called with what the teacher picks. */
export function connectPicker(given) {
  actions = given;
  const on = (name, selector, handler) =>
    document.addEventListener(name, (event) => event.target.closest?.(selector) && handler(event), true);
  on("keydown", "#search", onKey);
  on("input", "#search", onInput);
  on("blur", "#search", close);
  // The box keeps the focus, so that the list is still there when the click lands.
  on("mousedown", "#options", (event) => event.preventDefault());
  on("click", "#options", ({ target }) => choose(target.closest("li"), target.matches(".opens")));
}
