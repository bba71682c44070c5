// Follows the run, which goes on without this page.

import { home, inTurn, notify, send } from "./client.js";

const [bar, status] = ["progress", "#status"].map((selector) => document.querySelector(selector));

async function follow() {
  try {
    const run = await send("GET", `${home}/run`);
    if (!run.running) return location.replace(`${home}/confirm`); // which leads on to the report, if there is one
    if (run.done) Object.assign(bar, { max: run.total, value: run.done });
    if (status.textContent !== run.status) status.textContent = run.status;
    setTimeout(follow, 400);
  } catch ({ message }) {
    notify(message);
  }
}

document.getElementById("cancel").addEventListener("click", () => inTurn(() => send("DELETE", `${home}/run`)));
follow();
