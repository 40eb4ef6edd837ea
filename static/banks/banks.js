// The small behaviours of the bank's pages: the tree, the point finder, ticking, uploads and the editor.

// The finder's text has no name, so that it is not sent with the form around it.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.matches("[data-find]")) detail.parameters.find = detail.elt.value;
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("[data-find]")) return;
  const picker = event.target.closest(".picker");
  if (picker.closest(".filters")) return; // where Enter sends the form
  event.preventDefault();
  const first = picker.querySelector(".found a, .found :checked");
  first?.focus();
  first?.click();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".twisty")) target.ariaExpanded = String(target.ariaExpanded !== "true");
  if (target.matches(".filters .found [type=radio]") && event.detail) target.form.requestSubmit();
  if (target.matches("[data-add-option]")) {
    const list = target.previousElementSibling;
    const field = list.appendChild(list.lastElementChild.cloneNode(true)).querySelector("textarea");
    field.value = "";
    field.focus();
  }
  if (target.matches("[data-confirm-all]")) {
    const { all, action } = target.form.elements;
    if (all.checked && action.value !== "export" && !confirm(target.dataset.confirmAll)) event.preventDefault();
  }
});

document.addEventListener("change", ({ target }) => {
  const wholes = target.form?.querySelectorAll("[data-tick-all]") ?? [];
  if (target.matches("[data-tick-all]")) {
    for (const box of wholes) box.checked &&= box === target;
    for (const box of target.form.querySelectorAll("[name=question]")) box.checked = target.checked;
  } else if (target.name === "question") {
    for (const box of wholes) box.checked = false;
  } else if (target.dataset.mostBytes) {
    const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
    target.setCustomValidity(size > Number(target.dataset.mostBytes) ? target.dataset.tooLarge : "");
    target.reportValidity();
  } else if (target.matches(".filters :is(select, [type=checkbox])")) {
    target.form.requestSubmit();
  }
});

document.addEventListener("submit", ({ target }) => {
  if (target.matches("[data-upload]")) target.querySelector("progress").hidden = false;
});
addEventListener("pageshow", () => {
  for (const bar of document.querySelectorAll("[data-upload] progress")) bar.hidden = true;
});

// Keeps the address of a filtered list short enough to share.
document.querySelector("[data-drop-empty]")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// The download starts once: without its query, the page no longer waits for that file.
const ready = document.querySelector("[data-fetch-now]");
if (ready) {
  history.replaceState(null, "", location.pathname);
  ready.click();
}

const chosen = document.querySelector(".point[aria-current]");
const outline = document.querySelector(".outline > .branch");
if (chosen) outline.scrollTop = chosen.offsetTop - outline.offsetTop - outline.clientHeight / 2;
