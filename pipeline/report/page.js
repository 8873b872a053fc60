// Makes the headings of sortable tables into buttons. The page is whole without it.
for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const isText = heading.matches(".team, .text");
      const rises = heading.ariaSort ? heading.ariaSort === "descending" : isText || heading.matches(".place");
      const key = (row) => row.cells[column].dataset.sort;
      const compare = (a, b) => (isText ? a.localeCompare(b) : a - b) * (rises ? 1 : -1);
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
      // Empty cells go last, either way.
      body.append(...[...rows].sort((a, b) => !key(a) - !key(b) || compare(key(a), key(b))));
    });
  });
}
