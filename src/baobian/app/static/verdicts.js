// The controls under a review that change its verdict, and the themes of its complaints.

import { element, filled, home, inTurn, send, words } from "./client.js";

const DISMISSED = " "; // no theme's key is blank

/**
 * `verdict` is what `verdict_of` gives, in which each `after` is the user's last edit of that thing, or 0.
 * `themes` are pairs of a key and a name. `changed` is called once the app has stored a change.
 */
export function reviewControls(verdict, labels, themes, changed) {
  const controls = element("div", {});
  const made = new Map(); // each complaint's row is kept, so that the focus stays in it

  function change(request) {
    inTurn(async () => {
      try {
        await request();
      } finally {
        const { encoder } = verdict;
        verdict = await send("GET", `${home}/verdicts/${verdict.review}`); // after a conflict, the other tab's
        if (verdict.encoder !== encoder) location.reload(); // the reviews were read anew
        update();
        changed();
      }
    });
  }

  const post = (edit, { after }) => send("POST", `${home}/edits`, { edit, after, encoder: verdict.encoder });

  /** A note that offers to undo the edit of `current()`, and gives the focus to `heir()` when it goes. */
  function undoing(note, current, heir) {
    const undo = element("button", { type: "button", className: "link" }, words.undo);
    const undone = () => current().after && send("PUT", `${home}/edits/${current().after}`, { undone: true });
    undo.addEventListener("click", () => change(undone));
    const node = element("small", {}, note, " ", undo);
    const update = () => {
      if (!current().after && document.activeElement === undo) heir().focus();
      node.hidden = !current().after;
    };
    return { node, update };
  }

  function verdictRow() {
    const buttons = labels.map(({ label, name, colour }) => {
      const button = element("button", { type: "button", value: label }, name);
      button.style.setProperty("--tint", colour);
      const edit = { type: "verdict", review: verdict.review, label };
      button.addEventListener("click", () => change(() => label === verdict.label || post(edit, verdict)));
      return button;
    });
    const yours = undoing(words.yours, () => verdict, () => buttons.find((it) => it.value === verdict.label) ?? buttons[0]);
    const group = { className: "correct", role: "group", ariaLabel: words.verdict };
    const update = () => {
      for (const button of buttons) button.ariaPressed = button.value === verdict.label;
      yours.update();
    };
    return { node: element("div", group, element("span", {}, ...buttons), yours.node), update };
  }

  function complaintRow({ opinion, phrase }) {
    const current = () => verdict.complaints.find((it) => it.opinion === opinion) ?? { after: 0 };
    const options = [...themes, ["", words.no_theme], [DISMISSED, words.no_complaint]];
    const menu = element("select", { ariaLabel: filled(words.theme_of, { phrase }) }, ...options.map(([key, name]) => new Option(name, key)));
    let waiting = 0; // arrow keys choose faster than the app answers
    menu.addEventListener("change", () => {
      const edit = { type: "move", opinion, theme: menu.value.trim() || null, dismissed: menu.value === DISMISSED };
      waiting++;
      change(() => --waiting || post(edit, current()));
    });
    const yours = undoing("", current, () => menu);
    const update = () => {
      if (!waiting) menu.value = current().dismissed ? DISMISSED : (current().theme ?? "");
      yours.update();
    };
    return { node: element("div", { className: "complaint" }, element("q", { title: phrase }, phrase), yours.node, menu), update };
  }

  function update() {
    own.update();
    for (const complaint of verdict.complaints) {
      if (made.has(complaint.opinion)) continue;
      made.set(complaint.opinion, complaintRow(complaint));
      controls.append(made.get(complaint.opinion).node);
    }
    for (const [opinion, row] of made) {
      row.node.hidden = !verdict.complaints.some((it) => it.opinion === opinion);
      row.update();
    }
  }

  const own = verdictRow();
  controls.append(own.node);
  update();
  return controls;
}
