// @ts-check
// Limiting a search to a part of the page, such as a dialog or the row that holds a text.
/* global childrenOf, closestOf, everyElement, isSecret, isVisible, isWithin, matchElements, recall, roleOf, seenText, squeeze */
/* exported inScope, isInScope, isScoped, scopesOf */

/** @typedef {{role: string, name: string, selector: string, text: string}} Scope */

const ROW_ROLES = /^(row|listitem|treeitem|option|article)$/;

/** @param {Scope | undefined} scope */
function isScoped(scope) {
  return Boolean(scope && (scope.role || scope.name || scope.selector || scope.text));
}

/**
 * Reports whether the text is all of one part of the element: a cell, a label, a run of text or a field's value.
 * @param {Element} element @param {string} text @returns {boolean}
 */
function hasPart(element, text) {
  if (element instanceof HTMLInputElement) return !isSecret(element) && element.type !== 'hidden' && squeeze(element.value).normalize() === text;
  if (squeeze(seenText(element)).normalize() === text) return true;
  const children = Array.from(childrenOf(element));
  const isWords = (/** @type {Node} */ node) => node instanceof Text && node.data.trim() !== '';
  // Words that stand side by side are one part, as in <b>Acme</b> Holdings.
  const runsOn = (/** @type {Node} */ node) => isWords(node) || (node instanceof Element && node.matches('b, strong, em, i, mark, u'));
  const ownWords = squeeze(children.filter(runsOn).map((node) => node.textContent).join('')).normalize();
  if (ownWords === text && isVisible(element)) return true;
  return children.some((child) => child instanceof Element && !runsOn(child) && hasPart(child, text));
}

/**
 * Reports whether the element shows the text as whole words.
 * @param {Element} element @param {string} text
 * @param {boolean} first asks that no number comes before them
 */
function hasWords(element, text, first) {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return new RegExp(`${first ? '^\\P{N}*' : ''}(?<![\\p{L}\\p{N}][-./,]?)${escaped}(?![-./,]?[\\p{L}\\p{N}])`, 'u').test(squeeze(seenText(element)).normalize());
}

/**
 * Keeps the holders of a text. A row must have it as a part of its own, since the row of Acme Holdings
 * is not that of Acme. Only a dialog's text may stand among other words, and a code
 * if it is the row's first: the order that "replaces SO-1001" is not SO-1001.
 * @param {Element[]} holders @param {string} text
 */
function holdersOf(holders, text) {
  const wanted = squeeze(text).normalize();
  const first = wanted.split(' ')[0];
  const likely = holders.filter((e) => (e.textContent || '').normalize().includes(first) || e.querySelector('input') || e.shadowRoot);
  const whole = likely.filter((e) => hasPart(e, wanted));
  const isCode = /^\S*\d\S*$|^\D+ \d+$/.test(wanted);
  const found = whole.length > 0 ? whole : likely.filter((e) => (/dialog|alert|status/.test(roleOf(e)) ? hasWords(e, wanted, false) : isCode && hasWords(e, wanted, true)));
  return found.filter((outer) => !found.some((inner) => inner !== outer && isWithin(inner, outer)));
}

/** @param {Scope} scope @returns {Element[]} */
function scopesOf(scope) {
  if (scope.role || scope.name || scope.selector) {
    const named = matchElements({ role: scope.role, name: scope.name, selector: scope.selector });
    return scope.text ? holdersOf(named, scope.text) : named;
  }
  const withRole = (/** @type {RegExp} */ roles) => holdersOf(everyElement('*').filter((e) => roles.test(roleOf(e)) && isVisible(e)), scope.text);
  const rows = withRole(ROW_ROLES);
  // A dialog with rows of its own holds the words of each of them.
  return rows.length > 0 ? rows : withRole(/^(alertdialog|dialog|group)$/).filter((e) => !e.querySelector('tr, li, [role=row]'));
}

/** @param {Element[]} elements @param {Scope | undefined} scope */
function inScope(elements, scope) {
  if (!scope || !isScoped(scope) || elements.length === 0) return elements;
  const scopes = new Set(scopesOf(scope));
  return elements.filter((element) => closestOf(element, (e) => scopes.has(e)) !== null);
}

/** @param {number} id @param {Scope} scope */
function isInScope(id, scope) {
  return inScope([recall(id)], scope).length > 0;
}
