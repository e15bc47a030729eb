// @ts-check
// Drop-downs and autocompletes of any make: how one opens, and which of its entries is exactly the option.
/* global attributeOf, closestOf, everyElement, focusedElement, hiddenMatches, innerField, isBehindModal, isDisabled, isDrawn, isSeen,
   isWithin, parentOf, recall, referencedBy, remember, roleOf, seenText, squeeze, takesText */
/* exported dropDownOf, isNewlyShown, offerOf, replacedLists */

const ENTRY_ROLES = /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const MAX_OFFERED = 200;
/** A list that a script has hidden is no larger than this, in pixels. */
const HIDDEN_SIZE = 2;

/** @type {WeakMap<Element, string>} What was drawn before the list was opened, each with the words that it had itself. */
let drawnBefore = new WeakMap();

/** @param {Element} element */
function ownWords(element) {
  return Array.from(element.childNodes, (node) => (node instanceof Text ? node.data : '')).join('').trim();
}

/** @param {Element} element */
function isNewlyShown(element) {
  return drawnBefore.get(element) !== ownWords(element);
}

/**
 * Returns the widget that a script has drawn in place of a plain list, or null.
 * @param {Element} list
 */
function standInFor(list) {
  if (!(list instanceof HTMLSelectElement) || (isSeen(list) && list.getBoundingClientRect().width > HIDDEN_SIZE)) return null;
  const isWidget = (/** @type {Element | null} */ e) => e !== null && isSeen(e) && !e.matches('label, select, input, br');
  const beside = [list.nextElementSibling, list.previousElementSibling].find(isWidget);
  return beside ? beside.querySelector('[role=combobox]') || beside : null;
}

/** @param {Query} query */
function replacedLists(query) {
  return hiddenMatches(query).filter((list) => standInFor(list) && !isBehindModal(standInFor(list) || list)).map(remember);
}

/**
 * Says which element works the list, and how.
 * @param {number} id @param {string} option
 */
function dropDownOf(id, option) {
  const named = standInFor(recall(id)) || recall(id);
  const inner = recall(innerField(remember(named)));
  const field = isSeen(inner) && inner.matches(':read-write') ? inner : named;
  if (field instanceof HTMLSelectElement) return { id: remember(field), kind: 'plain' };
  const suggestions = field instanceof HTMLInputElement && field.list ? Array.from(field.list.querySelectorAll('option')) : [];
  if (suggestions.length > 0) {
    if (!suggestions.some((o) => squeeze(o.value) === squeeze(option))) throw new Error(`it offers no entry ${JSON.stringify(option)}`);
    return { id: remember(field), kind: 'suggesting' };
  }
  drawnBefore = new WeakMap();
  everyElement('*').filter((e) => isDrawn(e) && getComputedStyle(e).visibility === 'visible').forEach((e) => drawnBefore.set(e, ownWords(e)));
  return { id: remember(field), kind: takesText(field) && field.matches(':read-write') ? 'typing' : 'click' };
}

/**
 * Returns the entry that some words belong to. A list marks the typed part of each, so the words alone say too little.
 * @param {Element} words
 */
function entryOf(words) {
  const declared = closestOf(words, (e) => ENTRY_ROLES.test(roleOf(e)) || (e.localName === 'li' && !e.querySelector('li')));
  return declared || closestOf(words, (e) => !/^(inline|contents)$/.test(getComputedStyle(e).display)) || words;
}

/**
 * Returns the entries of the list that a field has opened: those that it names, or else whatever has come up since.
 * @param {Element} field
 */
function entriesFor(field) {
  /** @type {Element[]} */
  const lists = [field, focusedElement()].flatMap((e) => [...referencedBy(e, 'aria-controls'), ...referencedBy(e, 'aria-owns')]);
  if (roleOf(field) === 'listbox') lists.push(field);
  const named = Array.from(new Set(lists)).flatMap((list) => Array.from(list.querySelectorAll('[role]'))).filter((e) => ENTRY_ROLES.test(roleOf(e)) && isSeen(e));
  if (named.length > 0) return named;
  const fresh = everyElement('*').filter((e) => ownWords(e) !== '' && isDrawn(e) && isNewlyShown(e) && isSeen(e));
  const entries = Array.from(new Set(fresh.map(entryOf))).filter((e) => !isWithin(field, e) && !isBehindModal(e));
  // Typing may change other things too, such as a heading that repeats the text. A list floats, or says what it is.
  const floats = (/** @type {Element} */ entry) => closestOf(entry, (e) => /^(fixed|absolute)$/.test(getComputedStyle(e).position) && !isWithin(field, e));
  const likely = entries.filter((e) => ENTRY_ROLES.test(roleOf(e)) || floats(e));
  return likely.length > 0 ? likely : entries.filter((e) => !/^(heading|status|alert|cell|row)$/.test(roleOf(e)) && attributeOf(e, 'aria-live') === '');
}

/**
 * Returns the part of an entry that takes the click: its own link or button, if it has just one.
 * @param {Element} entry
 */
function handleOf(entry) {
  const controls = Array.from(entry.querySelectorAll('a, button, label')).filter(isSeen);
  return controls.length === 1 && squeeze(seenText(controls[0])) === squeeze(seenText(entry)) ? controls[0] : entry;
}

/** @param {number} id @param {string} option */
function offerOf(id, option) {
  const field = recall(id, true);
  const wanted = squeeze(option).normalize();
  const entries = entriesFor(field).filter((e) => !isDisabled(e))
    .map((entry) => ({ entry, lines: seenText(entry).normalize().split('\n').map(squeeze).filter(Boolean) }));
  // An entry may have a second line, such as a town.
  const exact = [
    entries.filter(({ lines }) => lines.join(' ') === wanted),
    entries.filter(({ entry, lines }) => lines[0] === wanted && !entry.querySelector('mark, b, strong, em')),
  ].find((some) => some.length > 0) || [];
  const searches = everyElement('input').filter((e) => e !== field && e.matches(':read-write') && isSeen(e) && !isBehindModal(e) &&
    (isNewlyShown(e) || (e === focusedElement() && isWithin(e, parentOf(field) || field))));
  return {
    matches: exact.map(({ entry }) => remember(handleOf(entry))),
    others: entries.filter((other) => !exact.includes(other)).slice(0, MAX_OFFERED).map(({ lines }) => lines.join(' ')),
    search: searches.length === 1 ? remember(searches[0]) : 0,
  };
}
