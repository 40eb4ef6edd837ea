// Sending a decision and changing the screen. The next question is fetched and typeset while the teacher reads, so
// it appears at the key press. If the decision then fails, its screen comes back as it was left.
import { byId } from "./desk.js";

const MOVES_ON = ["save", "save-empty", "skip", "flag"];
const LOOK_AGAIN_MS = 2000;
const TYPESET_AFTER_MS = 120; // when the question on the screen has been drawn

let spare = null;
let turn = Promise.resolve();
let unanswered = 0;
let hooks;

export const spareLeases = () => (spare ? [spare.dataset.token] : []);

/** The server's answer as an element, or null after a failure, which site.js announces. */
async function post(values) {
  let answer = null;
  const handler = (_source, { xhr }) => {
    const elsewhere = xhr.getResponseHeader("HX-Redirect");
    if (elsewhere) setTimeout(() => location.assign(elsewhere));
    else if (xhr.status === 200) answer = document.createRange().createContextualFragment(xhr.response).children[0];
  };
  await htmx.ajax("POST", location.href, { source: byId("lease"), values, handler }).catch(() => {});
  return answer;
}

function keep(screen) {
  spare = screen?.dataset.question ? screen : null;
  setTimeout(() => {
    if (!spare) return;
    Markup.render(spare);
    for (const formula of spare.querySelectorAll(".formula.rendered[data-symbols]")) Markup.symbols(formula);
  }, TYPESET_AFTER_MS);
}

async function fetchSpare() {
  if (!spare && byId("lease").dataset.lane && byId("screen").dataset.question) keep(await post({ action: "spare" }));
}

function show(screen) {
  byId("screen").replaceWith(screen);
  Markup.render(screen);
  hooks.shown(screen);
  if (scrollY) scrollTo(0, 0);
  awaitSuggestions(screen);
}

/** A question that no model has read yet gets its suggestions when they come, unless the teacher has begun on it. */
function awaitSuggestions(screen) {
  if (!("unscored" in screen.dataset) || screen.querySelector("#warning > *")) return;
  const ticks = () => [...screen.querySelectorAll(":checked")].map((box) => box.value).join();
  const before = ticks();
  const idle = () => ticks() === before && !document.querySelector("#search:focus, dialog[open], .htmx-request");
  const look = async () => {
    const values = { action: "look-again", ticket: byId("decision").elements.ticket.value };
    const again = idle() && !document.querySelector("#trouble p:not([hidden])") && (await post(values));
    if (!screen.isConnected) return;
    const arrived = again && again.dataset.question && !("unscored" in again.dataset);
    if (arrived && idle()) show(again);
    else later(LOOK_AGAIN_MS);
  };
  const later = (wait) => setTimeout(() => (turn = turn.then(() => screen.isConnected && look())), wait);
  later(0);
}

async function decide(screen, values) {
  const following = MOVES_ON.includes(values.get("action")) ? spare : null;
  for (const lease of [screen.dataset.token, ...spareLeases()]) values.append("lease", lease);
  const request = post(values);
  if (following) show(following);
  const answer = await request;

  if (answer?.id !== "screen") {
    if (following) show(screen);
    if (answer) byId("warning").replaceWith(answer);
    return;
  }
  if (following && !("reopened" in answer.dataset)) {
    byId("warning").replaceChildren(...answer.querySelector("#warning").childNodes);
    keep(answer);
  } else {
    if (values.get("action") === "undo") spare = null; // the server has ended its lease
    show(answer);
    turn = turn.then(fetchSpare);
  }
  hooks.answered(answer.dataset);
}

/** Decisions go one at a time, and one made on a screen that has been replaced meanwhile is dropped. */
export function send(action, fields = {}) {
  const [screen, form] = [byId("screen"), byId("decision")];
  const values = new FormData(form);
  for (const [name, value] of Object.entries({ action, ...fields })) values.set(name, value);
  form.classList.add("htmx-request");
  unanswered++;
  turn = turn
    .then(() => screen.isConnected && decide(screen, values))
    .catch(reportError)
    .finally(() => {
      form.classList.remove("htmx-request");
      unanswered--;
    });
}

/** `shown(screen)` is called for each screen that appears, and `answered(data)` when a decision has been recorded. */
export function start(given) {
  hooks = given;
  hooks.shown(byId("screen"));
  turn = fetchSpare();
  awaitSuggestions(byId("screen"));
  addEventListener("beforeunload", (event) => unanswered && event.preventDefault());
}
