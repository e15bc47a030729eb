// @ts-check
// What an outline says of an element besides its role and name.
/* global attributeOf, childrenOf, isChecked, isClickable, isDisabled, isFileField, isMixed, isSecret, isVisible, squeeze */
/* exported isWrapper, quoted, stateOf, MAX_NAME, MAX_PARAGRAPH */

const MAX_NAME = 200;
/** The twin of api.MaxShownValue. */
const MAX_PARAGRAPH = 2000;
const MAX_OPTIONS = 25;
/** How much of an element the controls inside it must cover for it to have no click of its own. */
const WRAPPED = 0.9;

/** @param {string} text @param {number} limit */
function quoted(text, limit = MAX_NAME) {
  return JSON.stringify(text.length > limit ? `${text.slice(0, limit)}…` : text);
}

/** @param {Element} element @param {string} role @param {Outlining} outlining */
function stateOf(element, role, outlining) {
  const states = ['expanded', 'selected', 'pressed', 'invalid'].filter((state) => attributeOf(element, `aria-${state}`) === 'true');
  if (isMixed(element)) states.push('mixed');
  else if (isChecked(element)) states.push('checked');
  if (isDisabled(element)) states.push('disabled');
  const field = element instanceof HTMLLabelElement ? element.control : element;
  if (isSecret(element)) {
    states.push('(value withheld)');
  } else if (isFileField(field)) {
    states.push(`files=${Array.from(/** @type {HTMLInputElement} */ (field).files || [], (file) => quoted(file.name)).join(',') || 'none'}`);
  } else if (element instanceof HTMLSelectElement) {
    const options = Array.from(element.options, (option) => quoted(squeeze(option.label)));
    states.push(`value=${options[element.selectedIndex] || '""'}`,
      `options=${options.slice(0, MAX_OPTIONS).join(',')}${options.length > MAX_OPTIONS ? ',…' : ''}`);
  } else if ((element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && !/^(button|checkbox|radio)$/.test(role)) {
    if (element.value) states.push(shownValue(element.value, outlining));
  } else if (element instanceof HTMLAnchorElement && role === 'link' && !outlining.lean) {
    states.push(`url=${quoted(element.origin === location.origin ? element.href.slice(element.origin.length) : element.href)}`);
  }
  return states.map((state) => ` ${state}`).join('');
}

/** @param {string} value @param {Outlining} outlining */
function shownValue(value, outlining) {
  const characters = Array.from(value);
  if (characters.length <= MAX_PARAGRAPH) return `value=${JSON.stringify(value)}`;
  outlining.partial = true;
  return `value=${JSON.stringify(`${characters.slice(0, MAX_PARAGRAPH).join('')}…`)} ` +
    `(cut: ${MAX_PARAGRAPH} of ${characters.length} characters; use browser_read and browser_edit)`;
}

/** @param {Element} element */
function areaOf(element) {
  const box = element.getBoundingClientRect();
  return box.width * box.height;
}

/** @param {Element} parent @returns {number} */
function areaOfControls(parent) {
  return Array.from(childrenOf(parent)).reduce((sum, child) => {
    if (!(child instanceof Element)) return sum;
    return sum + (isClickable(child) && isVisible(child) ? areaOf(child) : areaOfControls(child));
  }, 0);
}

/**
 * Reports whether every click on the element would land on a control inside it.
 * @param {Element} element
 */
function isWrapper(element) {
  if (element.childElementCount === 0 || element.matches('select, :read-write, [draggable=true]')) return false;
  const covered = areaOfControls(element);
  return covered > 0 && covered >= WRAPPED * areaOf(element);
}
