// The panel that lists the reviews behind a bar or a cell. Users' words are only ever set as text.

const PAGE_SIZE = 100;
const reviews = data.reviews.map(([tags, text, source, passages]) => ({ tags: tags.split(" "), text, source, passages }));
const [reader, title, count, search, body, list, none, more, close] = [
  "", "-title", "-count", "-search", "-body", "-list", "-none", "-more", "-close",
].map((part) => document.getElementById(`reader${part}`));

let selection = { tags: [], total: 0, held: [] };
let matches = [];

function openReader({ show, count: total, title: heading }) {
  const wanted = show.split(" ").filter(Boolean).map((choice) => choice.split("|"));
  const held = reviews.filter(({ tags }) => wanted.every((choice) => choice.some((tag) => tags.includes(tag))));
  selection = { tags: wanted.flat(), total: Number(total), held };
  title.textContent = heading;
  search.value = "";
  reader.showModal();
  applySearch();
}

function applySearch() {
  const words = folded(search.value).split(/\s+/).filter(Boolean);
  const { total, held } = selection;
  matches = held.filter(({ text, source }) => words.every((word) => folded(`${text} ${source}`).includes(word)));

  const numbers = { total, held: held.length, found: matches.length };
  const parts = [held.length < total ? data.words.sampled : data.words.count, ...(words.length ? [data.words.found] : [])];
  count.textContent = parts.join(" · ").replace(/\{(\w+)\}/g, (_, name) => numbers[name].toLocaleString("en"));
  none.hidden = matches.length > 0;
  list.replaceChildren();
  body.scrollTop = 0;
  showMore();
}

function showMore() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + PAGE_SIZE).map(reviewItem));
  more.hidden = list.children.length === matches.length;
}

function reviewItem({ tags, text, source, passages }) {
  const [start, end] = selection.tags.map((tag) => passages[tag]).find(Boolean) ?? [0, 0];
  const characters = [...text]; // offsets count code points, and an emoji is two UTF-16 units
  const cut = (from, to) => characters.slice(from, to).join("");
  const passage = cut(start, end);
  const words = element("p", cut(0, start), passage && element("mark", passage), cut(end));

  const about = element("small", source);
  const label = tags.map((tag) => data.labels[tag]).find(Boolean);
  if (label) {
    const swatch = Object.assign(element("i"), { className: "swatch" });
    swatch.style.background = label.colour;
    about.prepend(swatch, `${label.name} · `);
  }
  return element("li", words, about);
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

for (const button of document.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => openReader(button.dataset));
}
search.addEventListener("input", applySearch);
more.addEventListener("click", showMore);
close.addEventListener("click", () => reader.close());
reader.addEventListener("click", ({ target }) => target === reader && reader.close()); // the backdrop
