// A page of questions suggested for one point.
import { byId, keepLease, listen, onScreen, rows, send } from "./desk.js";

listen(
  {
    save: () => (rows().length ? send("save") : byId("next-point")?.click()),
    undo: () => document.querySelector("[data-command=undo]") && send("undo"),
  },
  { u: "undo" },
);
onScreen();
keepLease();
