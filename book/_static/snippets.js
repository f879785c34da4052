// Sphinx cuts a search result's snippet out of the page's raw text, code and LaTeX included.
// This one is a definition from the glossary, or else the paragraph that best fits the words.
function snippet(html, words, anchor) {
  const LENGTH = 280;
  const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  const place = (anchor && article.querySelector(`[id="${anchor.slice(1)}"]`)) || article;
  article.querySelectorAll(".cell_input, .headerlink, .admonition-title").forEach((box) => box.remove());
  article.querySelectorAll(".math").forEach((box) => box.replaceWith("…"));
  const textOf = (box) => box.textContent.replace(/\s+/g, " ").trim();

  let text;
  if (place.matches(".glossary > dt")) {
    let definition = place;
    while (!definition.matches("dd")) definition = definition.nextElementSibling;
    text = `${textOf(place)}: ${textOf(definition)}`;
  } else {
    // The most words win, then the fewest formulas, and a sentence beats a table's cell.
    const score = (text) => 10 * [...words].filter((word) => text.toLowerCase().includes(word)).length
      - Math.min(text.split("…").length, 5) + 4 * /[.?:]$/.test(text);
    const paragraphs = [...(place.querySelector("p") ? place : article).querySelectorAll("p")];
    text = paragraphs.map(textOf).sort((a, b) => score(b) - score(a))[0] ?? "";
    const sentences = text.split(/(?<=[.?]) (?=[A-Z])/);
    const best = [...sentences].sort((a, b) => score(b) - score(a))[0];
    if (text.length > LENGTH) text = sentences.slice(sentences.indexOf(best)).join(" ");
  }
  const summary = document.createElement("p");
  summary.className = "context";
  summary.textContent = text.length > LENGTH ? text.slice(0, LENGTH).replace(/\s\S*$/, " …") : text;
  return summary;
}

document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search !== "undefined") Search.makeSearchSummary = snippet;
});
