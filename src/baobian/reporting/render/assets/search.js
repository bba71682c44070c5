// Search that reads a text as the model does. `folds` is the table that search.py makes.

/** Returns `words(query)`, `holds(text, words)`, and `hits(text, words)`, whose spans count code points. */
function createSearch(folds = {}) {
  const table = new Map(Object.entries(folds));
  const sequences = [...table.keys()].filter((key) => [...key].length > 1).sort((a, b) => b.length - a.length);
  const escaped = sequences.map((key) => key.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const PIECE = new RegExp([...escaped, ".[\\u0300-\\u036f]*"].join("|"), "gsu");
  const foldPiece = (piece) => table.get(piece) ?? piece.normalize("NFKC").toLowerCase();
  const fold = (text) => text.replace(PIECE, foldPiece);
  const folded = new Map();

  function holds(text, words) {
    if (words.length && !folded.has(text)) folded.set(text, fold(text));
    return words.every((word) => folded.get(text).includes(word));
  }

  function hits(text, words) {
    if (!words.length) return [];
    const origins = []; // for each unit of the folded text, the span that it came from
    let start = 0;
    for (const [piece] of text.matchAll(PIECE)) {
      const end = start + [...piece].length;
      origins.push(...Array(foldPiece(piece).length).fill([start, end]));
      start = end;
    }
    const plain = fold(text);
    const spans = [];
    for (const word of words) {
      for (let at = plain.indexOf(word); at >= 0; at = plain.indexOf(word, at + word.length)) {
        spans.push([origins[at][0], origins[at + word.length - 1][1]]);
      }
    }
    return spans.sort(([a], [b]) => a - b);
  }

  return { words: (query) => fold(query).split(/\s+/).filter(Boolean), holds, hits };
}
