// What any screen may have: buttons that send a request, the language switch, the project's name, and uploads.

import { catchUp, filled, home, inTurn, notify, refresh, send, words } from "./client.js";

let leaving = false;

function go(address) {
  leaving = true;
  location.assign(address);
}

addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (!button || detail > 1) return;
  const { send: request, body, opens } = button.dataset;
  if (opens) document.getElementById(opens).showModal();
  if (button.id === "language") {
    document.cookie = `baobian-language=${button.lang}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  }
  if (request) {
    inTurn(async () => {
      if (leaving) return;
      const reply = await send(...request.split(" "), body && JSON.parse(body)).catch(catchUp);
      if (reply.location) go(reply.location);
      else await refresh();
    });
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "upload") {
    upload([...target.files]);
    target.value = "";
  }
  if (target.id === "name") {
    const name = target.value;
    inTurn(async () => {
      await send("PUT", `${home}/name`, { name });
      if (name.trim()) document.querySelector("#bar .project").textContent = name;
    });
  }
});

/** Files that arrive together make one project. Those that are refused are named on the next screen. */
function upload(files) {
  const limit = Number(document.body.dataset.limit);
  inTurn(async () => {
    let project = home.split("/").pop();
    const refusals = [];
    for (const file of files) {
      notify(filled(words.uploading, { name: file.name }), "");
      const query = new URLSearchParams({ name: file.name, ...(project && { project }) });
      try {
        // The app refuses it too, but a browser that is cut off while sending may not show why.
        if (file.size > limit) throw new Error(filled(words.too_large, { name: file.name, megabytes: limit / 1e6 }));
        ({ project } = await send("POST", `/files?${query}`, file));
      } catch ({ message }) {
        refusals.push(message);
      }
    }
    if (refusals.length === files.length) return notify(refusals.join("\n"));
    sessionStorage.setItem("refusals", refusals.join("\n"));
    go(`/projects/${project}/confirm`);
  });
}

notify(sessionStorage.getItem("refusals"));
sessionStorage.removeItem("refusals");

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") upload([...event.dataTransfer.files]);
  });
}
