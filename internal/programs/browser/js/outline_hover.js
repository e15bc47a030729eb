// @ts-check
// Menus and row buttons that show only under the pointer.
/* global closestOf, conceals, indexed, isDrawn, isOffThePage, isSeen, isVisible, quoted, refOf, seenText, spend, squeeze */
/* exported hoverHostOf, hoverLine, showsOnHover */

const HOVER_CONTROLS = 'a[href], button, [role=button], [role=menuitem], [role=link], [onclick]';
const REVEALING = ['display', 'visibility', 'opacity', 'left', 'top'];
const MAX_HOVER_NAMES = 12;
const MAX_HOVER_NAME = 40;

/** @type {WeakMap<CSSStyleSheet, string[]>} */
const revealedBySheet = new WeakMap();

/**
 * Returns selectors for what the rules show when the pointer is on something around it, or before it.
 * @param {CSSRuleList} rules
 * @returns {string[]}
 */
function revealedBy(rules) {
  return Array.from(rules).flatMap((rule) => {
    if (rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule) return revealedBy(rule.cssRules);
    if (!(rule instanceof CSSStyleRule) || !rule.selectorText.includes(':hover')) return [];
    if (!REVEALING.some((property) => rule.style.getPropertyValue(property))) return [];
    return rule.selectorText.split(',').filter((selector) => /:hover\S*\s/.test(selector.trim())).map((selector) => selector.replace(/:hover/g, ':is(*)'));
  }).filter((selector) => CSS.supports(`selector(${selector})`));
}

const revealedIn = indexed((root) => {
  const selectors = Array.from(document.styleSheets).flatMap((sheet) => {
    try {
      revealedBySheet.set(sheet, revealedBySheet.get(sheet) || revealedBy(sheet.cssRules));
    } catch (ofAnotherOrigin) {
      revealedBySheet.set(sheet, []);
    }
    return revealedBySheet.get(sheet) || [];
  });
  return new Set(selectors.length > 0 ? Array.from(root.querySelectorAll(selectors.join(','))) : []);
});

/**
 * Reports whether the element is drawn where nobody can see it, however far they scroll.
 * @param {Element} element
 */
function isParked(element) {
  const box = element.getBoundingClientRect();
  if (box.width * box.height > 0 && (box.right <= 0 || box.bottom <= 0) && isOffThePage(element, box)) return true;
  return conceals(element, getComputedStyle(element)) && !Array.from(element.querySelectorAll('*')).some(isSeen);
}

/** @param {Element} element */
function controlsIn(element) {
  return element.matches(HOVER_CONTROLS) ? [element] : Array.from(element.querySelectorAll(HOVER_CONTROLS));
}

/**
 * Reports whether the element holds controls that wait for the pointer. Those that are only
 * parked count only in a lean outline: a click brings them up by itself.
 * @param {Element} element @param {boolean} lean
 */
function showsOnHover(element, lean) {
  if (!isVisible(element)) return revealedIn(document).has(element) && controlsIn(element).length > 0;
  // Fields are often unseen behind a face of the page's own, and work all the same.
  return lean && isParked(element) && controlsIn(element).length > 0 && element.querySelector('input, select, textarea') === null;
}

/**
 * Returns what the pointer must be on for a hidden element to show, or null if it is in sight.
 * @param {Element} element
 */
function hoverHostOf(element) {
  // A field that is unseen behind a face of the page's own works as it is.
  if (element.matches('input, select, textarea') && isVisible(element)) return null;
  let host = null;
  closestOf(element, (e) => {
    if (!isDrawn(e) || !isVisible(e) || isParked(e)) host = closestOf(e, (outer) => outer !== e && outer.getClientRects().length > 0);
    return false;
  });
  return /** @type {Element | null} */ (host);
}

/**
 * Names the hidden controls, and gives the ref to point at. In a list only the first row has that: the others are alike.
 * @param {Element} hidden @param {Outlining} outlining
 */
function hoverLine(hidden, outlining) {
  const { row } = outlining;
  const host = row ? row.element : hoverHostOf(hidden);
  if (!host || !revealedIn(document).has(hidden) && !row && hidden.matches(HOVER_CONTROLS)) return []; // A link for keyboards, such as "Skip".
  if (row) {
    row.hasMore = true;
    if (outlining.said.has(host.parentElement) && !outlining.sought) return [];
    outlining.said.add(host.parentElement);
  }
  const names = controlsIn(hidden).map((control) => squeeze(control.textContent || '') || control.getAttribute('title') || control.getAttribute('aria-label') || '');
  const listed = names.slice(0, MAX_HOVER_NAMES).map((name) => quoted(name, MAX_HOVER_NAME)).join(',');
  const subject = row ? '' : ` ${quoted(squeeze(seenText(host)), MAX_HOVER_NAME)}${refOf(host, outlining)}`;
  return [spend(`hover${subject} shows ${listed}${names.length > MAX_HOVER_NAMES ? ',…' : ''}`, outlining)];
}
