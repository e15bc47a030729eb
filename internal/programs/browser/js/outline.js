// @ts-check
// A compact outline of the page for a model to read. The page's own words are always quoted.
/* global attributeOf, childrenOf, isChecked, isClickable, isDisabled, isDrawn, isMixed, isSecret, isVisible, nameOf, remember, roleOf,
   squeeze, NAMED_BY_CONTENT */
/* exported outlinePage */

/** @typedef {{prefix: string, left: number, nearOnly: boolean}} Outlining */

const MAX_NAME = 200;
const MAX_PARAGRAPH = 2000;
const MAX_OPTIONS = 25;
/** Roles that would add a line and no meaning. */
const UNSPOKEN = new Set(['', 'cell', 'gridcell', 'columnheader', 'rowheader', 'rowgroup', 'listitem', 'list']);

/** @param {string} prefix starts each ref @param {number} limit in characters */
function outlinePage(prefix, limit) {
  const root = document.documentElement;
  const whole = { prefix, left: limit, nearOnly: false };
  const lines = root ? outlineChildren(root, whole) : [];
  if (whole.left > 0) return { lines, partial: false };
  return { lines: outlineChildren(root, { prefix, left: limit, nearOnly: true }), partial: true };
}

/** @param {string} text @param {number} limit */
function quoted(text, limit = MAX_NAME) {
  return JSON.stringify(text.length > limit ? `${text.slice(0, limit)}…` : text);
}

/** @param {Element} element */
function isFarAway(element) {
  const box = element.getBoundingClientRect();
  return box.height > 0 && (box.bottom < -innerHeight / 4 || box.top > innerHeight * 2);
}

/** @param {Element} parent @param {Outlining} outlining @returns {string[]} */
function outlineChildren(parent, outlining) {
  /** @type {string[]} */
  const lines = [];
  let words = '';
  const flush = () => {
    const text = squeeze(words);
    words = '';
    for (let at = 0; at < text.length && outlining.left > 0; at += MAX_PARAGRAPH) {
      lines.push(spend(quoted(text.slice(at, at + MAX_PARAGRAPH), MAX_PARAGRAPH), outlining));
    }
  };
  /** @param {Element} element */
  const visit = (element) => {
    const shown = getComputedStyle(element).visibility === 'visible';
    for (const child of childrenOf(element)) {
      if (outlining.left <= 0) return;
      if (child instanceof Text && shown) words += child.data;
      if (!(child instanceof Element) || (outlining.nearOnly && isFarAway(child))) continue;
      if (!isDrawn(child) && !isVisible(child)) continue;
      const role = roleOf(child);
      const clickable = isClickable(child) && !(child instanceof HTMLLabelElement);
      if ((clickable || !UNSPOKEN.has(role)) && isVisible(child)) {
        flush();
        lines.push(...outlineElement(child, role, clickable, outlining));
      } else if (/^(inline|contents)$/.test(getComputedStyle(child).display) && child.localName !== 'br') {
        visit(child);
      } else {
        flush();
        visit(child);
        flush();
      }
    }
  };
  visit(parent);
  flush();
  return lines;
}

/** @param {string} line @param {Outlining} outlining */
function spend(line, outlining) {
  outlining.left -= line.length + 8; // with room for its indentation
  return line;
}

/** @param {Element} element @param {string} role @param {boolean} clickable @param {Outlining} outlining @returns {string[]} */
function outlineElement(element, role, clickable, outlining) {
  const ref = clickable ? ` [${outlining.prefix}${remember(element)}]` : '';
  if (role === 'row') return outlineRow(element, ref, outlining);
  const label = nameOf(element);
  if (role === 'img' && !label && !clickable) return [];
  const head = spend(`${role || 'clickable'}${label ? ` ${quoted(label)}` : ''}${role === 'iframe' ? '' : ref}${stateOf(element, role)}`, outlining);
  if (role === 'iframe') return [`${head}\u0000${remember(element)}`];
  if (/^(input|select|textarea)$/.test(element.localName) || isSecret(element)) return [head];

  const inner = outlineChildren(element, outlining);
  const onlyRepeatsName = (NAMED_BY_CONTENT.has(role) || role === '') && label.length <= MAX_NAME &&
    inner.every((line) => line.startsWith('"') && label.includes(JSON.parse(line)));
  return onlyRepeatsName ? [head] : [head, ...inner.map((line) => `  ${line}`)];
}

/**
 * Puts a row of plain cells on one line.
 * @param {Element} row @param {string} ref @param {Outlining} outlining @returns {string[]}
 */
function outlineRow(row, ref, outlining) {
  const cells = Array.from(childrenOf(row)).flatMap((cell) => {
    if (!(cell instanceof Element) || !isDrawn(cell)) return [];
    return [isClickable(cell) ? outlineElement(cell, roleOf(cell), true, outlining) : outlineChildren(cell, outlining)];
  });
  const lines = cells.flat();
  // Cells that did not fit must not pass for empty ones.
  if (outlining.left <= 0) return [`row${ref} (cut short)`, ...lines.map((line) => `  ${line}`)];
  if (cells.some((cell) => cell.length > 4) || lines.some((line) => line.startsWith(' ') || line.includes('\u0000') || line.length > MAX_PARAGRAPH)) {
    return [`row${ref}`, ...lines.map((line) => `  ${line}`)];
  }
  return [`row${ref}: ${cells.map((cell) => cell.join(' ')).join(' | ')}`];
}

/** @param {Element} element @param {string} role */
function stateOf(element, role) {
  const states = ['expanded', 'selected', 'pressed', 'invalid'].filter((state) => attributeOf(element, `aria-${state}`) === 'true');
  if (isMixed(element)) states.push('mixed');
  else if (isChecked(element)) states.push('checked');
  if (isDisabled(element)) states.push('disabled');
  if (isSecret(element)) {
    states.push('(value withheld)');
  } else if (element instanceof HTMLSelectElement) {
    const options = Array.from(element.options, (option) => quoted(squeeze(option.label)));
    states.push(`value=${options[element.selectedIndex] || '""'}`,
      `options=${options.slice(0, MAX_OPTIONS).join(',')}${options.length > MAX_OPTIONS ? ',…' : ''}`);
  } else if ((element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && !/^(button|checkbox|radio)$/.test(role)) {
    if (element.value) states.push(`value=${quoted(element.value, MAX_PARAGRAPH)}`);
  } else if (element instanceof HTMLAnchorElement && role === 'link') {
    states.push(`url=${quoted(element.origin === location.origin ? element.href.slice(element.origin.length) : element.href)}`);
  }
  return states.map((state) => ` ${state}`).join('');
}
