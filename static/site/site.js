// What every page needs: a current CSRF token, word of failed requests, confirmations and menus.

export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

export function troubleFor(status) {
  if (status === 401 || (status === 403 && !csrfToken())) return "signed-out";
  if (status >= 500) return "failed";
  return status >= 400 ? "refused" : null;
}

export function showTrouble(kind) {
  for (const notice of document.querySelectorAll("[data-trouble]")) notice.hidden = notice.dataset.trouble !== kind;
}

// Signing in again in another tab changes the token, so the one in the page may be stale.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) showTrouble(troubleFor(detail.xhr.status));
});
for (const name of ["htmx:sendError", "htmx:timeout"]) document.addEventListener(name, () => showTrouble("failed"));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-select-all]")) target.select();
});
document.querySelector("[data-select-all][autofocus]")?.select();
