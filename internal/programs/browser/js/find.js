// @ts-check
// Finding elements by selector, or by role and name.
/* global aboveBackdrop, attributeOf, closestOf, everyElement, isBehindModal, isClickable, isControl, isSeen, isVisible, nameOf, remember, roleOf, squeeze */
/* global inScope, isFileField */
/* exported findElements, matchElements, rankOf, summarise */

/** @typedef {{role: string, name: string, selector: string, fileFields?: boolean, within?: Scope}} Query */

/** How many other names are offered when none matches. */
const MAX_OTHERS = 8;

/** @param {Query} query */
function candidatesFor(query) {
  return inScope(everyElement('*'), query.within).filter((element) => {
    const role = roleOf(element);
    if (query.role) return role === query.role.toLowerCase();
    return !(element instanceof HTMLLabelElement) && (role !== '' || isClickable(element));
  }).filter((e) => isExposed(e) || (query.fileFields && isFileField(e)));
}

/** @param {Query} query @returns {Element[]} */
function matchElements(query) {
  if (query.selector) return inScope(everyElement(query.selector), query.within).filter((e) => isVisible(e) || (query.fileFields && isFileField(e)));
  const wanted = squeeze(query.name).normalize();
  const named = candidatesFor(query).filter((element) => !wanted || nameOf(element).normalize() === wanted);
  // Without a role, a cell that holds only a button has the button's name, and is not a second match.
  return query.role || named.length > MAX_OTHERS ? named
    : named.filter((outer) => !named.some((inner) => inner !== outer && outer.contains(inner)));
}

/** @param {Query} query */
function findElements(query) {
  const matches = matchElements(query);
  if (matches.length > 0 || query.selector) return summarise(matches, []);

  // The usual mistakes are a near miss, such as "Days" for "Days *", and the wrong role.
  const wanted = squeeze(query.name).normalize().toLowerCase();
  const alike = inScope(everyElement('*'), query.within).filter((e) => wanted && roleOf(e) && isControl(e))
    .filter((e) => nameOf(e).toLowerCase().includes(wanted) && isExposed(e));
  const others = Array.from(new Set(alike.concat(query.role ? candidatesFor(query) : []))).slice(0, MAX_OTHERS);
  return summarise([], others.map((other) => {
    const role = roleOf(other) === query.role.toLowerCase() ? '' : roleOf(other);
    return `${role} ${JSON.stringify(nameOf(other).slice(0, 60))}`.trim();
  }));
}

/** @param {Element} element */
function isExposed(element) {
  return isVisible(element) && !closestOf(element, (e) => attributeOf(e, 'aria-hidden') === 'true');
}

/**
 * Says how likely it is that a person means the element. The lowest rank wins: one in plain
 * sight, then one that cannot be seen, and last one behind a modal dialog.
 * @param {Element} element
 */
function rankOf(element) {
  const box = element.getBoundingClientRect();
  const hasNoSize = box.width * box.height === 0 && element.childElementCount === 0 && !(element instanceof HTMLInputElement);
  return (isBehindModal(element) ? 2 : 0) + (hasNoSize || !isSeen(element) ? 1 : 0);
}

/**
 * Keeps the matches of the best rank.
 * @param {Element[]} matches
 * @param {string[]} others
 */
function summarise(matches, others) {
  const ranks = matches.map(rankOf);
  const rank = ranks.reduce((a, b) => Math.min(a, b), 3);
  const best = aboveBackdrop(matches.filter((_, i) => ranks[i] === rank));
  return { first: best.length > 0 ? remember(best[0]) : 0, count: best.length, rank, others };
}
