// @ts-check
// What the worker can ask of a document. A thrown Error is a plain reason for doing nothing.
/* global acted, aim, aimThrough, attributeOf, closestOf, drawnText, everyElement, factsOf, feltPointer, focusedElement, isClickable, isControl, isSecret,
   isVisible, nameOf, nextHost, openShadow, optionIndex, pageFacts, pick, prepareKey, prepareTyping, recall, rejected, remember,
   roleOf, scrollAround, selectOption, squeeze, outlinePage */
/* exported commands */

/** How many other names are offered when none matches. */
const MAX_OTHERS = 8;

/** @param {{role: string, name: string, selector: string}} query */
function findElements(query) {
  if (query.selector) return summarise(everyElement(query.selector).filter(isVisible), []);
  const wanted = squeeze(query.name).normalize();
  const candidates = everyElement('*').filter((element) => {
    const role = roleOf(element);
    if (query.role) return role === query.role.toLowerCase();
    return !(element instanceof HTMLLabelElement) && (role !== '' || isClickable(element));
  }).filter(isExposed);
  const named = candidates.filter((element) => !wanted || nameOf(element).normalize() === wanted);
  // Without a role, a cell that holds only a button has the button's name, and is not a second match.
  const matches = query.role || named.length > MAX_OTHERS ? named
    : named.filter((outer) => !named.some((inner) => inner !== outer && outer.contains(inner)));
  if (matches.length > 0) return summarise(matches, []);

  // The usual mistakes are a near miss, such as "Days" for "Days *", and the wrong role.
  const alike = everyElement('*').filter((e) => wanted && roleOf(e) && isControl(e))
    .filter((e) => nameOf(e).toLowerCase().includes(wanted.toLowerCase()) && isExposed(e));
  const others = Array.from(new Set(alike.concat(query.role ? candidates : []))).slice(0, MAX_OTHERS);
  return summarise([], others.map((other) => {
    const role = roleOf(other) === query.role.toLowerCase() ? '' : roleOf(other);
    return `${role} ${JSON.stringify(nameOf(other).slice(0, 60))}`.trim();
  }));
}

/** @param {Element} element */
function isExposed(element) {
  return isVisible(element) && !closestOf(element, (e) => attributeOf(e, 'aria-hidden') === 'true');
}

/** @param {Element[]} matches @param {string[]} others */
function summarise(matches, others) {
  return { first: matches.length > 0 ? remember(matches[0]) : 0, count: matches.length, others };
}

/** @param {Element} element */
function textOf(element) {
  if (isSecret(element)) throw new Error('it holds a secret, which is never read');
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (option) => squeeze(option.label)).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value.trim();
  return squeeze(drawnText(element));
}

const commands = {
  /** @param {number} id @param {string} key */
  facts: (id, key) => factsOf(recall(id), key),
  /** @param {number} id */
  text: (id) => textOf(recall(id)),
  /** @param {number} id */
  visible: (id) => isVisible(recall(id)),
  /** @param {string} text */
  shows: (text) => document.documentElement !== null &&
    squeeze(drawnText(document.documentElement)).normalize().includes(squeeze(text).normalize()),
  /** @param {string} selector may find hidden elements too, such as one in a closed menu or a meta tag */
  textsOf: (selector) => everyElement(selector)
    .map((e) => textOf(e) || squeeze(e.textContent || attributeOf(e, 'content'))).filter(Boolean),
  focused: () => remember(focusedElement()),
  storage: () => Object.entries(localStorage).map((entry) => JSON.stringify(entry)),
  find: findElements,
  outline: outlinePage,
  page: pageFacts,
  scroll: scrollAround,
  select: selectOption,
  acted, aim, aimThrough, feltPointer, nextHost, openShadow, optionIndex, pick, prepareKey, prepareTyping, rejected, remember,
};
