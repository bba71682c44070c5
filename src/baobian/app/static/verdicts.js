// The buttons under a review that change its verdict.

import { element, home, inTurn, send, words } from "./client.js";

/** `verdict.after` is the user's last edit of it, or 0. `changed` is called once the app has stored a change. */
export function verdictControl(verdict, labels, changed) {
  const control = element("div", { className: "correct", role: "group", ariaLabel: words.verdict });
  const undo = element("button", { type: "button", className: "link" }, words.undo);
  const yours = element("small", {}, words.yours, " ", undo);
  const buttons = labels.map(({ label, name, colour }) => {
    const button = element("button", { type: "button", value: label }, name);
    button.style.setProperty("--tint", colour);
    button.addEventListener("click", () => change(() => label === verdict.label || set(label)));
    return button;
  });

  function set(label) {
    return send("POST", `${home}/edits`, { edit: { type: "verdict", review: verdict.review, label }, after: verdict.after });
  }

  function change(request) {
    inTurn(async () => {
      try {
        await request();
      } finally {
        verdict = await send("GET", `${home}/verdicts/${verdict.review}`); // after a conflict, the other tab's
        update();
        changed();
      }
    });
  }

  function update() {
    for (const button of buttons) button.ariaPressed = button.value === verdict.label;
    if (!verdict.after && document.activeElement === undo) (buttons.find((it) => it.value === verdict.label) ?? buttons[0]).focus();
    yours.hidden = !verdict.after;
  }

  undo.addEventListener("click", () => change(() => send("PUT", `${home}/edits/${verdict.after}`, { undone: true })));
  control.append(element("span", {}, ...buttons), yours);
  update();
  return control;
}
