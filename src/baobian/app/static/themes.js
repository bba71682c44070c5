// The dialogs that rename, merge and add themes. One stays open, with what was typed, if the app refuses it.

import { catchUp, home, inTurn, refresh, send } from "./client.js";

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const fields = Object.fromEntries(new FormData(form));
  const { edit, after } = form.dataset;
  inTurn(async () => {
    const dialog = form.closest("dialog");
    if (!dialog.open) return; // it was sent twice
    const [path, body] = edit ? ["edits", { edit: { ...JSON.parse(edit), ...fields }, after: Number(after) }] : ["themes", fields];
    await send("POST", `${home}/${path}`, body).catch(catchUp);
    dialog.close();
    await refresh();
  });
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-closes]")) target.closest("dialog").close();
  if (target.matches("[data-opens]")) document.getElementById(target.dataset.opens).querySelector("input")?.select();
});
