// A browser shows a notebook on disk as text, whatever the link asks, and will not fetch it either.
// It will load a script, so the build puts one beside each notebook, which calls saveNotebook.
function saveNotebook(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = name;
  link.click();
}

document.addEventListener("DOMContentLoaded", () => {
  for (const link of document.querySelectorAll(".dropdown-download-buttons a")) {
    link.removeAttribute("target");
    link.download = "";
    if (location.protocol === "file:" && link.href.endsWith(".ipynb")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        document.head.appendChild(document.createElement("script")).src = `${link.href}.js`;
      });
    }
  }
});
