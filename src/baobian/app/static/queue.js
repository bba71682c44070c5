// One review at a time. The next is shown only once the answer is stored.

import { home, inTurn, notify, refresh, send, words } from "./client.js";

const MAX_SKIPPED = 500; // the address of the next review lists them
const steps = []; // this tab's answers, skips and lessons, for undoing
const learnt = document.getElementById("learnt");

async function showNext() {
  const skipped = steps.filter((step) => !step.edit).slice(-MAX_SKIPPED);
  await refresh(`${home}/queue?${new URLSearchParams(skipped.map(({ review }) => ["skip", review]))}`);
  document.getElementById("spoken").textContent = document.querySelector("#question > p").textContent;
}

async function act(key) {
  const question = document.getElementById("question");
  const button = question.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!button) return;
  learnt.textContent = "";
  const [review, after] = [question.dataset.review, question.dataset.after].map(Number);
  try {
    if (key === "s") steps.push({ review });
    else if (key === "u") await undo();
    else {
      const edit = { type: "verdict", review, label: button.dataset.label, asked: true };
      steps.push({ review, edit: (await send("POST", `${home}/edits`, { edit, after })).id });
    }
  } finally {
    await showNext();
  }
}

async function undo() {
  if (!steps.length) return notify(words.nothing_to_undo);
  if (steps.at(-1).edit) await send("PUT", `${home}/edits/${steps.at(-1).edit}`, { undone: true });
  steps.pop();
}

async function learn() {
  learnt.textContent = words.learning;
  let message = "";
  try {
    const reply = await send("POST", `${home}/learn`);
    if (reply.id) steps.push({ edit: reply.id });
    message = reply.message;
    await showNext();
  } finally {
    learnt.textContent = message;
  }
}

let waiting = false;

/** A key that comes before the next review does is dropped, since it would judge one that nobody has read. */
function press(action) {
  if (waiting) return;
  waiting = true;
  inTurn(() => action().finally(() => (waiting = false)));
}

addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  if (!(repeat || ctrlKey || metaKey || altKey) && key.length === 1) press(() => act(key.toLowerCase()));
});
document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-key]");
  if (button && detail < 2) press(() => act(button.dataset.key));
  if (target.closest("#learn") && detail < 2) press(learn);
});
