// Starts the page from the data that it carries.

const PAGE_SIZE = 100;
const data = JSON.parse(document.getElementById("data").textContent);
const search = createSearch(data.folds);

function loadReviews({ show, query, offset }) {
  const wanted = show.split(" ").filter(Boolean).map((choice) => choice.split("|"));
  const held = data.reviews.filter(([tags]) => wanted.every((choice) => tags.split(" ").some((tag) => choice.includes(tag))));
  const words = search.words(query);
  const found = held.filter(([, text, source]) => search.holds(`${text} ${source}`, words));
  return { reviews: found.slice(offset, offset + PAGE_SIZE), held: held.length, found: found.length, folds: data.folds };
}

drawCharts(document, data.charts, createReader(data.words, data.labels, loadReviews));

// Buttons, since in a notebook's frame a link to "#trend" would load the notebook.
for (const section of document.querySelectorAll("[data-nav]")) {
  const button = Object.assign(document.createElement("button"), { textContent: section.dataset.nav });
  button.addEventListener("click", () => {
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
  document.getElementById("contents").append(button);
}
