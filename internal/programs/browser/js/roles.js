// @ts-check
// Roles and accessible names, after HTML-AAM and Accessible Name Computation 1.2.
/* global attributeOf, childrenOf, closestOf, isDrawn, labelsOf, squeeze */
/* exported isChecked, isControl, isDisabled, isClickable, isMixed, labelsFor, nameOf, referencedBy, roleOf, contentName, NAMED_BY_CONTENT */

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(Object.entries({
  article: 'article', aside: 'complementary', button: 'button', dialog: 'dialog', fieldset: 'group', footer: 'contentinfo',
  form: 'form', frame: 'iframe', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
  header: 'banner', iframe: 'iframe', img: 'img', li: 'listitem', main: 'main', nav: 'navigation', ol: 'list',
  option: 'option', output: 'status', progress: 'progressbar', search: 'search', summary: 'button', table: 'table',
  td: 'cell', textarea: 'textbox', tr: 'row', ul: 'list',
}));
/** @type {Map<string, string>} */
const INPUT_ROLES = new Map(Object.entries({
  button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton',
  radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
}));
const CONTROL_ROLES = new Set(['button', 'checkbox', 'combobox', 'iframe', 'link', 'listbox', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'option', 'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem']);
const NAMED_BY_CONTENT = new Set(['button', 'cell', 'checkbox', 'columnheader', 'gridcell', 'heading', 'link', 'menuitem',
  'menuitemcheckbox', 'menuitemradio', 'option', 'radio', 'row', 'rowheader', 'switch', 'tab', 'tooltip', 'treeitem']);

/** @param {Element} element */
function roleOf(element) {
  const [stated] = attributeOf(element, 'role').trim().toLowerCase().split(/\s+/);
  return /^[a-z]{1,20}$/.test(stated) && !/^(none|presentation|generic)$/.test(stated) ? stated : nativeRole(element);
}

/** @param {Element} element @returns {string} */
function nativeRole(element) {
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES.get(element.type);
    if (role !== undefined) return role;
    return element.list ? 'combobox' : 'textbox';
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (element.localName === 'a' || element.localName === 'area') return element.hasAttribute('href') ? 'link' : '';
  if (element.localName === 'th') return attributeOf(element, 'scope') === 'row' ? 'rowheader' : 'columnheader';
  if (element instanceof HTMLElement && /^(true|plaintext-only)$/.test(element.contentEditable)) return 'textbox';
  return TAG_ROLES.get(element.localName) || '';
}

/**
 * Reports whether a click on the element is the element's own business.
 * @param {Element} element
 */
function isControl(element) {
  return CONTROL_ROLES.has(roleOf(element)) || CONTROL_ROLES.has(nativeRole(element)) ||
    (element instanceof HTMLLabelElement && element.control !== null) ||
    (element !== document.body && attributeOf(element, 'onclick') !== '');
}

/**
 * Like isControl, but also sees elements that only look as if they could be clicked.
 * @param {Element} element
 */
function isClickable(element) {
  if (isControl(element)) return true;
  const parent = closestOf(element, (other) => other !== element);
  return getComputedStyle(element).cursor === 'pointer' && !(parent && getComputedStyle(parent).cursor === 'pointer');
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(':disabled') || closestOf(element, (e) => attributeOf(e, 'aria-disabled') === 'true') !== null;
}

/** @param {Element} element */
function isChecked(element) {
  return element instanceof HTMLInputElement ? element.checked : attributeOf(element, 'aria-checked') === 'true';
}

/**
 * Reports whether a box stands for a group of which only some are ticked.
 * @param {Element} element
 */
function isMixed(element) {
  return (element instanceof HTMLInputElement && element.type === 'checkbox' && element.indeterminate) ||
    attributeOf(element, 'aria-checked') === 'mixed';
}

/** @param {Element} element @param {string} attribute a list of ids */
function referencedBy(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(element));
  return attributeOf(element, attribute).split(/\s+/).flatMap((id) => (id && root.getElementById(id)) || []);
}

/** @param {Element} element @returns {Element[]} */
function labelsFor(element) {
  const caption = /^(fieldset|table)$/.test(element.localName) && element.querySelector(':scope > legend, :scope > caption');
  return caption ? [caption] : labelsOf(element);
}

/** @param {Element} element */
function nameOf(element) {
  const role = roleOf(element);
  const sources = [
    () => referencedBy(element, 'aria-labelledby').map((label) => attributeOf(label, 'aria-label') || contentName(label, element)).join(' '),
    () => attributeOf(element, 'aria-label'),
    () => labelsFor(element).map((label) => contentName(label, element)).join(' '),
    () => ownCaption(element),
    () => (NAMED_BY_CONTENT.has(role) || (role === '' && isClickable(element)) ? contentName(element) : ''),
    () => attributeOf(element, 'title'),
    () => attributeOf(element, 'placeholder'),
  ];
  for (const source of sources) {
    const text = squeeze(source());
    if (text) return text;
  }
  return '';
}

/** @param {Element} element */
function ownCaption(element) {
  if (!(element instanceof HTMLInputElement)) return attributeOf(element, 'alt');
  if (!/^(button|submit|reset|image)$/.test(element.type)) return '';
  return element.alt || element.value || { submit: 'Submit', reset: 'Reset' }[element.type] || '';
}

/**
 * Returns the name that an element gets from what it holds. The values of fields never count.
 * @param {Element} element
 * @param {Element} [labelled] is left out, where a label holds its own control
 * @returns {string}
 */
function contentName(element, labelled) {
  const drawn = isDrawn(element);
  let text = generatedText(element, '::before');
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child === labelled || /^(select|textarea|script|style)$/.test(child.localName)) continue;
    if (attributeOf(child, 'aria-hidden') === 'true' || (drawn && !isDrawn(child) && child.localName !== 'title')) continue;
    const part = attributeOf(child, 'aria-label') || ownCaption(child) || contentName(child, labelled) || attributeOf(child, 'title');
    text += getComputedStyle(child).display === 'inline' && child.localName !== 'br' ? part : ` ${part} `;
  }
  return text + generatedText(element, '::after');
}

/**
 * Returns the words that a style sheet adds, without the glyphs of icon fonts.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const quoted = /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content);
  return quoted && /\p{L}/u.test(quoted[1]) ? quoted[1] : '';
}
