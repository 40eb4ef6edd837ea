// What both ways of reviewing share: keys, ticks, heat and the lease.
import { csrfToken } from "../site/site.js";

const RENEW_MS = 30_000;

export const byId = (id) => document.getElementById(id);
export const rows = () => [...(byId("rows")?.children ?? [])];
export const currentRow = () => document.querySelector("#rows > .current");
const sending = () => byId("decision").classList.contains("htmx-request");

/** Chromium and Firefox set `isComposing`. Safari ends the composition first, and marks its last key only by code. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** Shade the evidence for a row, in its own question if it holds one. */
export function pointAt(row) {
  if (!row || row === currentRow()) return;
  currentRow()?.classList.remove("current");
  row.classList.add("current");
  Markup.paint(byId("question") ?? row, JSON.parse(row.dataset.evidence ?? "[]"));
}

function step(by) {
  const all = rows();
  pointAt(all[(all.indexOf(currentRow()) + by + all.length) % all.length]);
  currentRow()?.scrollIntoView({ block: "nearest" });
}

function toggle(digit) {
  const row = rows()[(digit + 9) % 10];
  row?.querySelector("[type=checkbox]").click();
  row?.scrollIntoView({ block: "nearest" });
}

/** `commands` maps a name to what it does, and `keys` maps a key to a name. A button names one in `data-command`. */
export function listen(commands, keys) {
  commands = { next: () => step(1), previous: () => step(-1), ...commands };
  keys = { j: "next", k: "previous", enter: "save", ...keys };

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (composing(event) || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const key = event.key.toLowerCase();
    const dialog = document.querySelector("dialog[open]");
    if (dialog) return [...dialog.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key)?.click();
    // The focus stays in a dialog for a moment after it closes.
    const focused = (selector) => target.matches(selector) && !target.closest("dialog");
    if (focused("input:not([type=checkbox]), select, textarea")) return;
    if (key === "enter" && focused("a, button, summary")) return;
    if (!/^\d$/.test(key) && !(key in keys)) return;
    event.preventDefault();
    // A key that is held down, or pressed while the next question loads, would decide a question unseen.
    if (event.repeat || sending()) return;
    if (key in keys) commands[keys[key]]();
    else toggle(Number(key));
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-command]");
    // After a click with the mouse, Enter should still save.
    if (event.detail) event.target.closest("#screen :is(button, summary), #trouble a")?.blur();
    if (button && !sending()) commands[button.dataset.command](button);
  });

  document.addEventListener("submit", (event) => {
    if (event.target !== byId("decision")) return;
    event.preventDefault();
    if (!sending()) commands.save();
  });

  for (const name of ["pointermove", "focusin", "click"]) {
    document.addEventListener(name, ({ target }) => pointAt(target.closest?.("#rows > li")));
  }
}

/** Shade the evidence on a screen that has just appeared. */
export function shade() {
  const row = currentRow() ?? rows()[0];
  row?.classList.remove("current");
  Markup.clear();
  pointAt(row);
}

/** Keep the questions on screen, and those of `others()`, leased until the tab closes. `counted` hears how many wait. */
export function keepLease(counted = () => {}, others = () => []) {
  const body = () =>
    new URLSearchParams([
      ["csrfmiddlewaretoken", csrfToken()],
      ["lane", byId("lease").dataset.lane ?? ""],
      ...[byId("screen").dataset.token, ...others()].map((lease) => ["lease", lease]),
    ]);
  setInterval(async () => {
    const request = { method: "POST", body: body(), redirect: "error" };
    const response = await fetch(byId("lease").dataset.keep + location.search, request).catch(() => null);
    if (response?.ok) counted((await response.json()).left);
  }, RENEW_MS);
  addEventListener("pagehide", () => navigator.sendBeacon(byId("lease").dataset.end, body()));
  // A page that comes back from the browser's history has let go of its questions.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
