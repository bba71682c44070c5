// The panel that lists the reviews behind a bar or a cell. Users' words are only ever set as text.

/**
 * Wires up reader.html and every `data-show` button, and returns `open({ show, count, title })`.
 * `load({ show, query, offset })` gives, or promises, `{ reviews, held, found, folds }`: the next reviews that match,
 * as `listed_reviews` writes them, how many there are without and with the query, and the table for search.js.
 * `extend(item, review)` may add to a review's list item.
 */
function createReader(words, labels, load, extend = () => {}) {
  const PREVIEW = 320; // characters of a long review, until it is expanded
  const [reader, title, count, query, body, list, none, more, close] = [
    "", "-title", "-count", "-search", "-body", "-list", "-none", "-more", "-close",
  ].map((part) => document.getElementById(`reader${part}`));
  let selection = null;
  let latest = 0;

  function open(chosen) {
    selection = { show: chosen.show, tags: chosen.show.split(/[ |]/), total: Number(chosen.count) };
    title.textContent = chosen.title;
    query.value = "";
    list.replaceChildren();
    reveal();
    syncHistory();
    showFrom(0);
  }

  function reveal() {
    if (!reader.open) reader.showModal();
    body.focus(); // so that the keyboard scrolls it
  }

  async function showFrom(offset) {
    const request = ++latest;
    const { reviews, held, found, folds } = await load({ show: selection.show, query: query.value, offset });
    if (request !== latest) return;
    const search = createSearch(folds);
    const sought = search.words(query.value);
    const numbers = { total: selection.total, held, found };
    const parts = [held < selection.total ? words.sampled : words.count, ...(sought.length ? [words.found] : [])];
    count.textContent = parts.join(" · ").replace(/\{(\w+)\}/g, (_, name) => numbers[name].toLocaleString("en"));
    if (!offset) {
      list.replaceChildren();
      body.scrollTop = 0;
    }
    for (const review of reviews) extend(list.appendChild(reviewItem(review, (text) => search.hits(text, sought))), review);
    none.hidden = found > 0;
    more.hidden = list.children.length >= found;
  }

  function reviewItem([tags, text, source, passages], hitsIn) {
    const characters = [...text]; // offsets count code points, and an emoji is two UTF-16 units
    const spans = { passage: selection.tags.map((tag) => passages[tag]).filter(Boolean), hit: hitsIn(text) };
    const about = element("small", "", ...marked([...source], { hit: hitsIn(source) }));
    const label = tags.split(" ").map((tag) => labels[tag]).find(Boolean);
    if (label) {
      const swatch = element("i", "swatch");
      swatch.style.background = label.colour;
      about.prepend(swatch, `${label.name} · `);
    }
    const whole = () => element("p", "", ...marked(characters, spans));
    if (characters.length <= 1.5 * PREVIEW) return element("li", "", whole(), about);

    const [start, end] = spans.hit[0] ?? spans.passage[0] ?? Object.values(passages)[0] ?? [0, 0];
    const margin = Math.max(0, PREVIEW - (end - start)) >> 1;
    const from = Math.max(0, Math.min(start - margin, characters.length - PREVIEW));
    const to = from + PREVIEW;
    const preview = element("p", "", from ? "…" : "", ...marked(characters, spans, from, to), to < characters.length ? "…" : "");
    const expand = element("button", "link", words.expand);
    expand.addEventListener("click", () => {
      preview.replaceWith(whole());
      body.focus({ preventScroll: true });
      expand.remove();
    });
    return element("li", "", preview, about, expand);
  }

  /** The characters as text and marks. A mark's classes are the kinds of span that cover it. */
  function marked(characters, spans, from = 0, to = characters.length) {
    const inner = Object.values(spans).flat(2).filter((edge) => from < edge && edge < to);
    const edges = [...new Set([from, ...inner, to])].sort((a, b) => a - b);
    return edges.slice(1).map((right, index) => {
      const left = edges[index];
      const kinds = Object.keys(spans).filter((kind) => spans[kind].some(([start, end]) => start <= left && right <= end));
      const text = characters.slice(left, right).join("");
      return kinds.length ? element("mark", kinds.join(" "), text) : text;
    });
  }

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  // The open panel has an entry in the history, so that Back closes it. In a frame, Back belongs to the host.
  let goingBack = false;
  function syncHistory() {
    if (window !== top || goingBack || reader.open === Boolean(history.state?.reader)) return;
    goingBack = !reader.open;
    if (goingBack) history.back();
    else history.pushState({ reader: true }, "");
  }
  if (history.state?.reader) history.replaceState(null, ""); // reloaded while open
  reader.addEventListener("close", syncHistory);
  addEventListener("popstate", ({ state }) => {
    if (goingBack) {
      goingBack = false;
      syncHistory(); // it may have been opened again meanwhile
    } else if (!state?.reader) reader.close();
    else if (selection) reveal();
    else history.replaceState(null, "");
  });

  // A double click's second half lands on whatever the first half opened or uncovered, and must do nothing there.
  let openAtFirstPress = false;
  let pressed = null;
  function ignoreSecondHalf(event) {
    if (event.detail < 2 || reader.open === openAtFirstPress) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("mousedown", ({ detail, target }) => {
    if (detail < 2) openAtFirstPress = reader.open;
    pressed = target;
  }, true);
  for (const type of ["mousedown", "click"]) addEventListener(type, ignoreSecondHalf, true);
  // A drag between the panel and the backdrop also ends in a click on the dialog.
  reader.addEventListener("mouseup", ({ target }) => target === reader || (pressed = null));
  reader.addEventListener("click", ({ target }) => target === reader && pressed === reader && reader.close());

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-show]:enabled");
    if (button) open(button.dataset);
  });
  query.addEventListener("input", () => showFrom(0));
  more.addEventListener("click", () => {
    body.focus({ preventScroll: true });
    showFrom(list.children.length);
  });
  close.addEventListener("click", () => reader.close());
  return open;
}
