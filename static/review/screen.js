// One question at a time.
import { byId, currentRow, keepLease, listen, pointAt, rows, shade } from "./desk.js";
import { browse, connectPicker } from "./picker.js";
import { send, spareLeases, start } from "./turns.js";

const has = (command) => document.querySelector(`#screen [data-command=${command}]`);
const solution = () => document.querySelector("#question .solution");

/** Open a dialog, and call `confirmed` with its fields if it is answered with yes. */
function ask(id, confirmed, values = {}) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  form.onsubmit = ({ submitter }) => {
    if (submitter.value === "yes") confirmed(Object.fromEntries(new FormData(form)));
  };
  dialog.showModal();
}

function save() {
  if (!byId("rows")) return;
  if (document.querySelector("#rows :checked")) send("save");
  else ask("empty-dialog", () => send("save-empty"));
}

function toggleSimilar(button = currentRow()?.querySelector("[data-command=similar]")) {
  if (!button) return;
  const row = button.closest("li");
  const opening = button.ariaExpanded !== "true";
  button.ariaExpanded = String(opening);
  row.querySelector(".similar")?.remove();
  if (!opening) return;
  const place = Object.assign(document.createElement("div"), { className: "similar" });
  row.append(place);
  htmx.ajax("GET", button.dataset.url, { source: place, target: place, swap: "outerHTML" });
}

function add(id, label) {
  let box = document.querySelector(`#rows [name=point][value="${id}"]`);
  if (!box) {
    const row = byId("added-row").content.firstElementChild.cloneNode(true);
    box = Object.assign(row.querySelector("input"), { value: id });
    box.after(label);
    row.querySelector("kbd").textContent = rows().length < 9 ? rows().length + 1 : "";
    byId("rows").append(row);
  }
  box.checked = true;
  pointAt(box.closest("li"));
}

function propose(name, parent) {
  const confirmed = (fields) => {
    const values = { ...fields, parent, question: byId("screen").dataset.question };
    htmx.ajax("POST", byId("propose-dialog").dataset.url, { target: "#warning", swap: "outerHTML", values });
  };
  ask("propose-dialog", confirmed, { name, note: "" });
}

function showLeft(count) {
  const left = byId("left");
  if (!left || count === undefined) return;
  left.dataset.count = Math.max(0, count);
  left.textContent = Math.max(0, count).toLocaleString("en");
}

listen(
  {
    save,
    skip: () => has("skip") && send("skip"),
    undo: () => has("undo") && send("undo"),
    unskip: () => send("unskip"),
    flag: () => has("flag") && ask("flag-dialog", (fields) => send("flag", fields)),
    help: () => byId("help-dialog").showModal(),
    search: () => byId("search")?.focus(),
    browse: () => has("browse") && browse(""),
    chapter: () => has("chapter") && browse(has("chapter").dataset.under),
    similar: toggleSimilar,
    solution: () => solution()?.querySelector("summary").click(),
  },
  {
    ...{ s: "skip", u: "undo", f: "flag", b: "browse", c: "chapter", m: "similar", a: "solution" },
    ...{ "/": "search", "、": "search", "?": "help", "？": "help" }, // a Chinese layout sends the second of each
  },
);

start({
  shown() {
    if (byId("status")) byId("status").textContent = "";
    const details = solution();
    if (details) {
      details.open = localStorage.solution !== "hidden";
      details.firstElementChild.onclick = () => (localStorage.solution = details.open ? "hidden" : "shown");
    }
    shade();
  },
  answered({ status, step }) {
    if (!status) return;
    byId("status").textContent = status;
    byId("comment").value = "";
    showLeft(Number(byId("left").dataset.count) + Number(step));
  },
});
connectPicker({ add, propose });
keepLease(showLeft, spareLeases);
