// Each change to a file's choices is stored at once, and the screen shows what it leads to.

import { home, inTurn, refresh, send } from "./client.js";

let unsaved = 0;

function choicesIn(form) {
  const data = new FormData(form);
  const choices = { text: data.getAll("text"), rival: data.has("rival"), as_of: data.get("as_of") || null };
  for (const menu of form.querySelectorAll("select")) {
    choices[menu.name] = "open" in menu.selectedOptions[0].dataset ? null : menu.value;
  }
  return choices;
}

document.addEventListener("change", ({ target }) => {
  const form = target.closest("form[data-file]");
  if (!form?.checkValidity()) return;
  const choices = choicesIn(form);
  unsaved++;
  inTurn(async () => {
    await send("PUT", `${home}/files/${form.dataset.file}`, choices).finally(() => unsaved--);
    if (!unsaved) await refresh();
  });
});

document.addEventListener("submit", (event) => event.preventDefault());
