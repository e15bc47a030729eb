// @ts-check
// Reading a table or a grid as headings and rows.
/* global attributeOf, childrenOf, closestOf, drawnText, isChecked, isDrawn, isSecret, recall, roleOf, squeeze */
/* exported readTable */

/**
 * A cell that spans several places is in each. Only its first column has first set.
 * @typedef {{element: Element, text: string, first: boolean}} TableCell
 */
/** @typedef {{element: Element, cells: TableCell[]}} TableRow */

const CELL_ROLES = /^(cell|gridcell|columnheader|rowheader)$/;
const BOLD = 600;
/** How many rows high an empty stretch must be to stand for rows that are not drawn. */
const UNDRAWN_ROWS = 10;
const MAX_SPAN = 1000;

/**
 * Returns the outermost drawn elements inside parent that have one of the roles.
 * @param {Element} parent @param {RegExp} roles
 * @returns {Element[]}
 */
function partsOf(parent, roles) {
  return Array.from(childrenOf(parent)).flatMap((child) => {
    if (!(child instanceof Element) || !isDrawn(child) || child.localName === 'tfoot') return [];
    return roles.test(roleOf(child)) ? [child] : partsOf(child, roles);
  });
}

/**
 * Returns what a cell shows, with the values of its fields.
 * @param {Element} element
 * @returns {string}
 */
function cellText(element) {
  const style = getComputedStyle(element);
  if (!isDrawn(element) || isSecret(element)) return '';
  if (/^(checkbox|radio|switch)$/.test(roleOf(element))) return ` ${isChecked(element)} `;
  if (element instanceof HTMLSelectElement) return ` ${Array.from(element.selectedOptions, (option) => option.label).join(', ')} `;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return roleOf(element) === 'button' ? '' : ` ${element.value} `;
  const shown = style.visibility === 'visible' && parseFloat(style.fontSize) > 0;
  const text = Array.from(childrenOf(element), (child) => {
    if (child instanceof Element) return cellText(child);
    return child instanceof Text && shown ? child.data : '';
  }).join('');
  return /^(inline|contents)$/.test(style.display) && element.localName !== 'br' ? text : ` ${text} `;
}

/**
 * Returns an element's words or, if it has none, the names of its icons, which may be all that tells yes from no.
 * @param {Element} element
 */
function wordsOf(element) {
  const words = squeeze(cellText(element));
  if (words) return words;
  const icons = [element, ...Array.from(element.querySelectorAll('*'))].filter((part) => isDrawn(part) && !part.matches('input, select, textarea'));
  const names = icons.map((icon) => {
    const title = icon.localName === 'svg' && icon.querySelector(':scope > title');
    return squeeze(attributeOf(icon, 'aria-label') || attributeOf(icon, 'alt') || attributeOf(icon, 'title') || (title && title.textContent) || '');
  });
  return Array.from(new Set(names.filter(Boolean))).join(' ');
}

/** @param {Element} cell @param {string} attribute */
function spanOf(cell, attribute) {
  return Math.min(MAX_SPAN, Math.max(1, parseInt(attributeOf(cell, attribute) || attributeOf(cell, `aria-${attribute}`), 10) || 1));
}

/**
 * Gives each cell its places in a grid.
 * @param {Element[]} elements are the rows @param {number} limit is the most characters to read
 */
function layOut(elements, limit) {
  /** @type {TableRow[]} */
  const rows = elements.map((element) => ({ element, cells: [] }));
  let left = limit;
  rows.forEach((row, top) => {
    let column = 0;
    for (const element of partsOf(row.element, CELL_ROLES)) {
      const text = wordsOf(element);
      const width = spanOf(element, 'colspan');
      while (row.cells[column]) column++;
      for (const covered of rows.slice(top, top + spanOf(element, 'rowspan'))) {
        left -= text.length + width;
        if (left < 0) throw new RangeError('the table is too large to be read; download the site’s own export instead');
        for (let i = 0; i < width; i++) covered.cells[column + i] = { element, text, first: i === 0 };
      }
      column += width;
    }
  });
  return rows;
}

/** @param {TableRow} row */
function isBlankRow(row) {
  return row.cells.every((cell) => cell.text === '');
}

/** @param {TableRow} row */
function isHeadingRow(row) {
  return row.element.closest('thead') !== null || row.cells.every((cell) => cell.text === '' || roleOf(cell.element) === 'columnheader');
}

/**
 * Old pages make their headings bold, and say no more about them.
 * @param {TableRow} row
 */
function isBoldRow(row) {
  return row.cells.every(({ element, text }) =>
    text === '' || [element, ...Array.from(element.querySelectorAll('*'))].some((part) =>
      Number(getComputedStyle(part).fontWeight) >= BOLD && squeeze(cellText(part)) === text));
}

/**
 * Refuses a list that draws its rows only as it scrolls, since some of them must not pass for all.
 * @param {Element} table @param {TableRow[]} rows
 */
function checkAllDrawn(table, rows) {
  const boxes = rows.filter((row) => !isBlankRow(row)).map((row) => row.element.getBoundingClientRect());
  const drawn = boxes.reduce((sum, box) => sum + box.height, 0);
  const last = rows[rows.length - 1].element;
  const stated = Number(attributeOf(closestOf(last, (e) => attributeOf(e, 'aria-rowcount') !== '') || last, 'aria-rowcount'));
  const scroller = closestOf(last, (e) => /auto|scroll/.test(getComputedStyle(e).overflowY) && e.scrollHeight > e.clientHeight);
  const holdsOnlyRows = scroller !== null && (table.contains(scroller) || squeeze(scroller.textContent || '') === squeeze(table.textContent || ''));
  const undrawn = holdsOnlyRows ? scroller.scrollHeight - drawn : 0;
  if (stated > rows.length + table.querySelectorAll('tfoot tr').length || undrawn > Math.max(drawn, UNDRAWN_ROWS * drawn / boxes.length)) {
    throw new Error('it draws only some of its rows at a time, so it was not read; download the site’s own export instead');
  }
}

/**
 * Names a column after the headings above it. The fields there are filters, and no part of its name.
 * @param {TableRow[]} headings @param {number} column
 */
function headingOf(headings, column) {
  const texts = headings.map((row) => row.cells[column]).filter(Boolean).map(({ element, text }) =>
    (element.querySelector('input, select') ? squeeze(drawnText(element)) : text));
  return Array.from(new Set(texts.filter(Boolean))).join(' ');
}

/**
 * Reports whether a column has only the boxes with which rows are chosen or, in a table with headings, the same buttons in each row.
 * @param {TableRow[]} rows @param {number} column @param {boolean} headed
 */
function holdsOnlyControls(rows, column, headed) {
  const cells = rows.map((row) => row.cells[column]).filter((cell) => cell && cell.first && !/^(true|false)?$/.test(cell.text));
  return cells.every(({ element, text }) =>
    headed && text === cells[0].text && squeeze(partsOf(element, /^(link|button)$/).map(wordsOf).join(' ')) === text);
}

/** @param {number} id @param {number} limit is the most characters to read */
function readTable(id, limit) {
  const table = recall(id);
  const all = layOut(partsOf(table, /^row$/), limit);
  if (all.length === 0) throw new Error('it is no table, and holds none');
  checkAllDrawn(table, all);
  const rows = all.filter((row) => !isBlankRow(row));
  let start = rows.findIndex((row) => !isHeadingRow(row));
  if (start < 0) start = rows.length;
  if (start === 0 && isBoldRow(rows[0]) && !(rows.length > 1 && isBoldRow(rows[1]))) start = 1;
  const width = rows.reduce((most, row) => Math.max(most, row.cells.length), 0);
  const isOneCell = (/** @type {TableRow} */ row) => width > 1 && row.cells.length > 1 && row.cells.every((cell) => cell.element === row.cells[0].element);
  // A heading across the whole table is its title.
  const headings = rows.slice(0, start).filter((row) => !isOneCell(row));
  const textsOf = (/** @type {TableRow} */ row) => Array.from({ length: width }, (_, i) => (row.cells[i] && row.cells[i].first ? row.cells[i].text : ''));
  const repeated = new Set(headings.map((row) => JSON.stringify(textsOf(row))));
  let body = rows.slice(start).filter((row) => !repeated.has(JSON.stringify(textsOf(row))));
  if (body.some((row) => isHeadingRow(row) && row.element.closest('table') !== body[0].element.closest('table'))) {
    throw new RangeError('it holds more than one table');
  }
  if (body.length === 1 && isOneCell(body[0])) body = []; // It says that there is nothing to show.

  const texts = body.map(textsOf);
  const names = Array.from({ length: width }, (_, column) => headingOf(headings, column));
  const kept = names.map((_, column) => column).filter((column) => names[column] || !holdsOnlyControls(body, column, headings.length > 0));
  /** @type {string[]} */
  const columns = [];
  kept.forEach((column, place) => {
    const name = names[column] || `Column ${place + 1}`;
    let distinct = name;
    for (let count = 2; columns.includes(distinct); count++) distinct = `${name} (${count})`;
    columns.push(distinct);
  });
  return { columns, rows: texts.map((row) => kept.map((column) => row[column])) };
}
