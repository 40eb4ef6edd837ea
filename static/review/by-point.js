// A page of questions suggested for one point.
import { byId, keepLease, listen, rows, shade } from "./desk.js";

function send(action) {
  const form = byId("decision");
  // A failure is announced by site.js, and leaves the form as it is.
  htmx.ajax("POST", form.getAttribute("action"), { source: form, values: { action } }).then(shade, () => {});
}

listen(
  {
    save: () => (rows().length ? send("save") : byId("next-point")?.click()),
    all() {
      const boxes = [...document.querySelectorAll("#rows [type=checkbox]")];
      const ticked = !boxes.some((box) => box.checked);
      for (const box of boxes) box.checked = ticked;
    },
    undo: () => document.querySelector("[data-command=undo]") && send("undo"),
  },
  { u: "undo", a: "all" },
);
shade();
keepLease();
