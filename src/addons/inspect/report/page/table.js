// A table that sorts, searches, and says how much of its data it shows.

const FIRST_ROWS = 12, MORE_ROWS = 100;

/**
 * A column has a `title`, a `width` in percent, and two functions of a row: its `cell`, and the `key` to sort by. Numbers
 * sort largest first, unless the column is `rising`. With `search`, the table has a box for `matches(row, query)`.
 */
function table({ noun, columns, rows, search, matches }) {
  let query = "", sorted = null, isReversed = false, shown = FIRST_ROWS;
  const body = html("tbody", {}), status = html("span", { class: "soft status", role: "status" });

  function compare(one, other) {
    const [first, second] = [sorted.key(one), sorted.key(other)];
    const order = first < second ? -1 : Number(first > second);
    return isRising() ? order : -order;
  }

  function isRising() {
    const startsRising = Boolean(sorted.rising) || rows.length > 0 && typeof sorted.key(rows[0]) === "string";
    return startsRising !== isReversed;
  }

  function draw() {
    const wanted = rows.filter(row => !query || matches(row, query));
    if (sorted) wanted.sort(compare);
    const cells = row => columns.map(({ title, cell }) => html("td", { "data-title": title }, div("", cell(row))));
    refill(body, wanted.slice(0, shown).map(row => html("tr", {}, cells(row))));
    columns.forEach((column, index) => {
      const direction = column === sorted && (isRising() ? "ascending" : "descending");
      headings[index].setAttribute("aria-sort", direction || "none");
    });
    more.hidden = wanted.length <= shown;
    status.hidden = more.hidden && !search && rows.length > 0;
    const all = counted(rows.length, noun);
    if (query && !wanted.length) status.textContent = `No match among ${all}.`;
    else if (query) status.textContent = `Showing ${count(body.rows.length)} of ${count(wanted.length)} that match, among ${all}.`;
    else status.textContent = more.hidden ? `${all}.` : `Showing ${count(shown)} of ${all}.`;
  }

  function sortBy(column) {
    isReversed = column === sorted && !isReversed;
    sorted = column;
    draw();
  }

  function showMore() {
    const firstNew = shown;
    shown += MORE_ROWS;
    draw();
    // The button may be gone, and the keyboard would have to go back through the new rows.
    fill(body.rows[firstNew], { tabindex: -1 }, []).focus({ preventScroll: true });
  }

  function find(text) {
    [query, shown] = [text, FIRST_ROWS];
    draw();
  }

  const headings = columns.map(column =>
    html("th", { style: { width: `${column.width}%` } }, button(column.title, () => sortBy(column))));
  const more = button("Show more", showMore);
  draw();
  return {
    element: div("table", search && div("row", searchBox(search, find)),
      html("table", {}, html("thead", {}, html("tr", {}, headings)), body), div("row", status, more)),
    setRows(newRows) {
      rows = newRows;
      draw();
    },
  };
}

/** A column of numbers, each written by `format`. */
const numberColumn = (title, width, key, format) => ({ title, width, key, cell: row => format(key(row)) });

const momentColumn = (title, width, key) => ({ ...numberColumn(title, width, key, moment), rising: true });

const methodColumn = (title, width, method) =>
  ({ title, width, key: row => shortName(method(row).name), cell: row => methodLink(method(row)) });
