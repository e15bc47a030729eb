// @ts-check
// A compact outline of the page for a model to read. The page's own words are always quoted.
/* global attributeOf, childrenOf, hoverLine, isClickable, isDrawn, isFileField, isSecret, isVisible, isWrapper, nameOf, quoted, remember,
   roleOf, showsOnHover, squeeze, stateOf, MAX_NAME, MAX_PARAGRAPH, NAMED_BY_CONTENT */
/* exported outlinePage, refOf, spend */

/**
 * One attempt at an outline.
 * @typedef {object} Outlining
 * @property {string} prefix starts each ref
 * @property {number} left is how many more characters it may take
 * @property {string} sought is a text in lower case. Whatever holds it gets a ref.
 * @property {boolean} lean leaves out addresses, repeated links, and what shows only under the pointer
 * @property {boolean} nearOnly leaves out what is far from the visible part
 * @property {boolean} partial says that something was cut, or left out for being far away
 * @property {Set<string | Element | null>} said holds the links and the lists that need not be described again
 * @property {{element: Element, hasMore: boolean} | null} row is the row that is being outlined
 */

/** A page that is longer than the first, in characters, is outlined lean. Past the second, only what is near is kept. */
const SMALL_PAGE = 4000;
const LEAN_PAGE = 10000;
/** Roles that would add a line and no meaning. */
const UNSPOKEN = new Set(['', 'cell', 'gridcell', 'columnheader', 'rowheader', 'rowgroup', 'listitem', 'list']);
const SEPARATOR = /^[|:·•,.]$/;

/** @param {{prefix: string, limit: number, sought: string}} request has its limit in characters */
function outlinePage({ prefix, limit, sought }) {
  const root = document.documentElement;
  /** @param {number} most @param {boolean} lean @param {boolean} nearOnly */
  const attempt = (most, lean, nearOnly) => {
    /** @type {Outlining} */
    const outlining = { prefix, left: Math.min(most, limit), sought, lean, nearOnly, partial: false, said: new Set(), row: null };
    const lines = root ? outlineChildren(root, outlining) : [];
    return { lines, fits: outlining.left > 0, partial: outlining.partial || outlining.left <= 0 };
  };
  if (sought) return attempt(limit, false, false);
  let outline = attempt(SMALL_PAGE, false, false);
  if (!outline.fits) outline = attempt(LEAN_PAGE, true, false);
  return outline.fits ? outline : attempt(limit, true, true);
}

/** @param {Element} element */
function isFarAway(element) {
  const box = element.getBoundingClientRect();
  return box.height > 0 && (box.bottom < -innerHeight / 4 || box.top > innerHeight * 2);
}

/** @param {Element} element @param {Outlining} outlining */
function refOf(element, outlining) {
  return ` [${outlining.prefix}${remember(element)}]`;
}

/** @param {string} line @param {Outlining} outlining */
function spend(line, outlining) {
  outlining.left -= line.length + 8; // with room for its indentation
  return line;
}

/**
 * Reports whether the element needs a ref. A label has none, unless it is all that shows of a file field.
 * @param {Element} element
 */
function takesActions(element) {
  if (element instanceof HTMLLabelElement) return element.control !== null && isFileField(element.control) && !isVisible(element.control);
  return isClickable(element) || attributeOf(element, 'ondblclick') !== '' || attributeOf(element, 'draggable') === 'true';
}

/** @param {Element} parent @param {Outlining} outlining @returns {string[]} */
function outlineChildren(parent, outlining) {
  /** @type {string[]} */
  const lines = [];
  let words = '';
  /** @type {Element[]} */
  let holders = [];
  const flush = () => {
    lines.push(...outlineText(squeeze(words), holders, outlining));
    words = '';
    holders = [];
  };
  /** @param {Element} element */
  const visit = (element) => {
    const shown = getComputedStyle(element).visibility === 'visible';
    for (const child of childrenOf(element)) {
      if (outlining.left <= 0) return;
      if (child instanceof Text && shown) {
        words += child.data;
        if (outlining.sought && child.data.trim()) holders.push(element);
      }
      if (!(child instanceof Element)) continue;
      if (outlining.nearOnly && isFarAway(child)) {
        outlining.partial = true;
      } else if (showsOnHover(child, outlining.lean)) {
        flush();
        lines.push(...hoverLine(child, outlining));
      } else if (isDrawn(child) || isVisible(child)) {
        visitDrawn(child);
      }
    }
  };
  /** @param {Element} child */
  const visitDrawn = (child) => {
    const role = roleOf(child);
    const clickable = takesActions(child);
    if ((clickable || !UNSPOKEN.has(role)) && isVisible(child) && !isRepeatedLink(child, outlining)) {
      flush();
      lines.push(...outlineElement(child, role, clickable, outlining));
    } else if (/^(inline|contents)$/.test(getComputedStyle(child).display) && child.localName !== 'br') {
      visit(child);
    } else {
      flush();
      visit(child);
      flush();
    }
  };
  visit(parent);
  flush();
  // A field's label is in the field's own line.
  const isLabelled = (/** @type {string} */ line, /** @type {string} */ text) => /^(textbox|searchbox|spinbutton|combobox|listbox|checkbox|radio|switch) /.test(line) &&
    line.startsWith(`${text} [`, line.indexOf(' ') + 1);
  return lines.filter((line, i) => !line.startsWith('"') || !(isLabelled(lines[i - 1] || '', line) || isLabelled(lines[i + 1] || '', line)));
}

/** @param {string} text @param {Element[]} holders hold its parts, if a text is sought @param {Outlining} outlining */
function outlineText(text, holders, outlining) {
  if (outlining.lean && SEPARATOR.test(text) && !outlining.row) return [];
  const holds = (/** @type {string | null} */ words) => squeeze(words || '').toLowerCase().includes(outlining.sought);
  const lines = [];
  for (let at = 0; at < text.length && outlining.left > 0; at += MAX_PARAGRAPH) {
    const paragraph = text.slice(at, at + MAX_PARAGRAPH);
    const ref = outlining.sought && holds(paragraph) ? refOf(holders.find((e) => holds(e.textContent)) || holders[0], outlining) : '';
    lines.push(spend(quoted(paragraph, MAX_PARAGRAPH) + ref, outlining));
  }
  return lines;
}

/**
 * Reports whether an earlier row has had the very same link, such as an author's. Its words are then enough.
 * @param {Element} element @param {Outlining} outlining
 */
function isRepeatedLink(element, outlining) {
  const leadsOn = element instanceof HTMLAnchorElement && /^[^#]+$/.test(attributeOf(element, 'href')) && /^https?:$/.test(element.protocol);
  if (!outlining.lean || !outlining.row || !leadsOn || !squeeze(element.textContent || '')) return false;
  // With a script or data of its own, each may do something else.
  const markup = element.outerHTML;
  const repeated = outlining.said.has(markup);
  outlining.said.add(markup);
  return repeated;
}

/** @param {Element} element @param {string} role @param {boolean} clickable @param {Outlining} outlining @returns {string[]} */
function outlineElement(element, role, clickable, outlining) {
  if (role === 'row') return outlineRow(element, clickable, outlining);
  const label = element instanceof HTMLLabelElement ? squeeze(element.innerText) : nameOf(element);
  if (role === 'img' && !label && !clickable) return [];
  const wraps = clickable && isWrapper(element);
  const isSought = outlining.sought !== '' && label.toLowerCase().includes(outlining.sought);
  const ref = (clickable || isSought) && !wraps && role !== 'iframe' ? refOf(element, outlining) : '';
  const state = stateOf(element, role, outlining);
  if (wraps && !state) return outlineChildren(element, outlining);
  const head = spend(`${role || 'clickable'}${label && !wraps ? ` ${quoted(label)}` : ''}${ref}${state}`, outlining);
  if (role === 'iframe') return [`${head}\u0000${remember(element)}`];
  if (/^(input|select|textarea)$/.test(element.localName) || isSecret(element)) return [head];

  const inner = outlineChildren(element, outlining);
  const repeatsName = (/** @type {string} */ line) => line.startsWith('"') &&
    label.toLowerCase().includes(JSON.parse(line.slice(0, line.lastIndexOf('"') + 1)).toLowerCase());
  const onlyRepeatsName = (NAMED_BY_CONTENT.has(role) || role === '') && label.length <= MAX_NAME && inner.every(repeatsName);
  return onlyRepeatsName ? [head] : [head, ...inner.map((line) => `  ${line}`)];
}

/**
 * Puts a row of plain cells on one line.
 * @param {Element} element @param {boolean} clickable @param {Outlining} outlining @returns {string[]}
 */
function outlineRow(element, clickable, outlining) {
  const outer = outlining.row;
  const row = { element, hasMore: false };
  outlining.row = row;
  const cells = Array.from(childrenOf(element)).flatMap((cell) => {
    if (!(cell instanceof Element) || !isDrawn(cell)) return [];
    return [takesActions(cell) ? outlineElement(cell, roleOf(cell), true, outlining) : outlineChildren(cell, outlining)];
  });
  outlining.row = outer;
  const lines = cells.flat();
  const ref = clickable || row.hasMore ? refOf(element, outlining) : '';
  // Cells that did not fit must not pass for empty ones.
  if (outlining.left <= 0) return [`row${ref} (cut short)`, ...lines.map((line) => `  ${line}`)];
  if (cells.some((cell) => cell.length > 4) || lines.some((line) => line.startsWith(' ') || line.includes('\u0000') || line.length > MAX_PARAGRAPH)) {
    return [`row${ref}`, ...lines.map((line) => `  ${line}`)];
  }
  outlining.left += 5 * lines.length; // They are not indented after all.
  return [`row${ref}: ${cells.map((cell) => cell.join(' ')).join(' | ')}`];
}
