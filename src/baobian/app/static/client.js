// How every screen talks to the app. Users' words arrive escaped in the templates, or are set as text.

export const words = JSON.parse(document.getElementById("words").textContent);
export const home = document.body.dataset.home;

export const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

async function request(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(words.unreachable)));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? words.failed), { conflict: response.status === 409 });
}

/** Resolves with the reply once the app has stored what was sent. */
export async function send(method, address, body) {
  return (await request(address, { method, body: body instanceof Blob ? body : JSON.stringify(body) })).json();
}

let last = Promise.resolve();

/** Runs actions one after another, in the order that the user took them, and shows what goes wrong. */
export function inTurn(action) {
  last = last.then(action).catch(({ message }) => notify(message));
  return last;
}

let latest = 0;

/** Fetches a page again and swaps in its regions, but for the one to `keep`. False if a later call overtook it. */
export async function refresh(address = location.href, keep = null) {
  const turn = ++latest;
  document.body.classList.add("busy");
  try {
    const page = new DOMParser().parseFromString(await (await request(address)).text(), "text/html");
    if (turn !== latest) return false;
    const focused = document.activeElement.id;
    for (const region of document.querySelectorAll("[data-region]")) {
      const fresh = page.getElementById(region.id);
      if (!fresh) location.reload(); // another tab has moved the project on
      else if (region !== keep) region.replaceWith(fresh);
    }
    if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
    return true;
  } finally {
    if (turn === latest) document.body.classList.remove("busy");
  }
}

/** After a conflict, shows what the other tab did. It throws the error again. */
export async function catchUp(error) {
  if (error.conflict) await refresh();
  throw error;
}

const notice = document.getElementById("notice");

/** Shows a message until the next click or key. Without one, hides it. */
export function notify(message, kind = "problem") {
  notice.hidden = !message;
  notice.className = kind;
  notice.textContent = message;
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
}

for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, ({ target }) => target === notice || notice.className !== "problem" || (notice.hidden = true));
}

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}
