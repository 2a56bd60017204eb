// What every table does wherever it stands: it downloads as CSV, and may sort by a heading.

function download(name, href) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function downloadText(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  download(name, address);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  const body = heading.closest("table").tBodies[0];
  const keyOf = (row) => {
    const cell = row.cells[heading.cellIndex];
    const text = (cell.matches("[data-value]") ? cell : cell.querySelector("[data-value]"))?.dataset.value ?? cell.textContent;
    return heading.cellIndex ? parseFloat(text.replace(/[,<>]/g, "")) : cell.textContent.trim();
  };
  // Undefined figures come last, either way.
  const order = (a, b) =>
    heading.cellIndex ? isNaN(a) - isNaN(b) || sign * (a - b) : -sign * a.localeCompare(b, undefined, { numeric: true });
  body.append(...[...body.rows].map((row) => [keyOf(row), row]).sort(([a], [b]) => order(a, b)).map(([, row]) => row));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

if (!window.cutlineTables) {
  window.cutlineTables = true;
  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.csv) downloadText(target.name, bytesOf(target.dataset.csv));
    if (target.matches?.(".cl-sort")) sortBy(target.parentElement);
  });
}
