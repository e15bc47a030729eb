// @ts-check
// What a person can see, which is less than what is laid out.
/* global attributeOf, childrenOf, closestOf, elementAt, everyElement, indexed, isDrawn, labelsOf, parentOf */
/* exported conceals, isOffThePage, aboveBackdrop, frontModal, isBehindModal, isSeen, isWithin, seenText */

/** Less opacity than this is none. */
const FAINT = 0.05;

/**
 * Reports whether an element's own style hides all that it holds.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
function conceals(element, style) {
  if (Number(style.opacity) < FAINT) return true;
  // The root's overflow is the window's, whatever size the root itself has.
  if (element === document.documentElement || element === document.body) return false;
  if (/^rect\(([01]px,? ?){4}\)$/.test(style.getPropertyValue('clip')) || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  const moved = style.position !== 'static' || style.transform !== 'none';
  if (style.display === 'contents' || (style.overflow === 'visible' && !moved)) return false;
  const box = element.getBoundingClientRect();
  if (style.display !== 'inline' && ((style.overflowX !== 'visible' && box.width <= 1) || (style.overflowY !== 'visible' && box.height <= 1))) return true;
  if (style.transform !== 'none' && box.width * box.height === 0 && /** @type {HTMLElement} */ (element).offsetHeight > 0) return true;
  if (box.width * box.height === 0) return false;
  if (style.position === 'fixed') return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return style.position === 'absolute' && (box.right <= 0 || box.bottom <= 0) && isOffThePage(element, box);
}

/**
 * Reports whether no scrolling would bring a box into view.
 * @param {Element} element
 * @param {DOMRect} box
 */
function isOffThePage(element, box) {
  let right = box.right;
  let bottom = box.bottom;
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    right += outer.scrollLeft;
    bottom += outer.scrollTop;
  }
  return (right <= 0 && getComputedStyle(element).direction === 'ltr') || bottom <= 0;
}

/**
 * Reports whether a person could see the element, after scrolling if need be.
 * @param {Element} element @returns {boolean}
 */
function isSeen(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) && labelsOf(element).some(isSeen)) return true;
  if (!isDrawn(element) || getComputedStyle(element).visibility !== 'visible') return false;
  let floats = false;
  return closestOf(element, (e) => {
    const style = getComputedStyle(e);
    // What floats is not cut off by the boxes around it, though it fades with them.
    const escapes = floats && Number(style.opacity) >= FAINT && style.position === 'static';
    floats = style.position === 'fixed' || style.position === 'absolute' || (floats && style.position === 'static');
    return !escapes && conceals(e, style);
  }) === null;
}

/** @param {string} text @param {string} transform */
function styled(text, transform) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize' ? text.replace(/(^|\s)\S/g, (start) => start.toUpperCase()) : text;
}

/**
 * @typedef {object} TextOptions
 * @property {boolean} [styled] gives letters in the case in which they are drawn
 * @property {(block: Element, text: string) => string} [onBlock] may replace the text of each block, innermost first
 */

/**
 * Returns the text that a person can see in an element, with a line for each block. Fields' values are left out.
 * @param {Element} element @param {TextOptions} options @returns {string}
 */
function seenText(element, options = {}) {
  if (!isDrawn(element) || element instanceof HTMLTextAreaElement) return '';
  const style = getComputedStyle(element);
  if (conceals(element, style)) return Number(style.opacity) < FAINT ? '' : floatingText(element, options);
  const legible = style.visibility === 'visible' && style.fontSize !== '0px' &&
    (style.color !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none');
  let text = '';
  if (element instanceof HTMLSelectElement) {
    text = Array.from(element.selectedOptions, (option) => option.label).join(', ');
  } else {
    const spacing = style.whiteSpace.startsWith('pre') ? /[^\S\n]+/g : /\s+/g;
    const folded = element.matches('details:not([open])') || style.getPropertyValue('content-visibility') === 'hidden';
    for (const child of childrenOf(element)) {
      if (child instanceof Element) text += seenText(child, options);
      else if (child instanceof Text && legible && !folded) text += styled(child.data, options.styled ? style.textTransform : '').replace(spacing, ' ');
    }
  }
  if (element.localName === 'br') return '\n';
  if (/^(inline|contents)$/.test(style.display)) {
    const apart = text !== '' && [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight].some((gap) => parseFloat(gap) > 2);
    return apart ? ` ${text} ` : text;
  }
  if (style.display.startsWith('inline')) return ` ${text.trim()} `;
  return `\n${options.onBlock ? options.onBlock(element, text) : text}\n`;
}

/**
 * Returns the text of what floats out of a box that has no size.
 * @param {Element} box
 * @param {TextOptions} options
 * @returns {string}
 */
function floatingText(box, options) {
  return Array.from(childrenOf(box)).map((child) => {
    if (!(child instanceof Element) || !isDrawn(child)) return '';
    const floats = /^(fixed|absolute)$/.test(getComputedStyle(child).position);
    return floats && isSeen(child) ? seenText(child, options) : floatingText(child, options);
  }).join('');
}

/** @param {Element} element @param {Element} outer */
function isWithin(element, outer) {
  return closestOf(element, (e) => e === outer) !== null;
}

/**
 * Reports whether the middle of the element's visible part is its own.
 * @param {Element} element
 */
function isOnTop(element) {
  const box = element.getBoundingClientRect();
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const hit = elementAt(x, y);
  return hit !== null && isWithin(hit, element);
}

/**
 * Reports whether something lies over the whole window, as a dialog's backdrop does.
 * @param {Element} dialog
 */
function hasBackdrop(dialog) {
  return closestOf(elementAt(1, innerHeight - 2), (e) => {
    const box = e.getBoundingClientRect();
    const fills = box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9 && /^(fixed|absolute)$/.test(getComputedStyle(e).position);
    // The frame of an application fills the window too, but it holds more than the dialog.
    return fills && (e === dialog || e.childElementCount === 0 || (isWithin(dialog, e) && e.textContent === dialog.textContent));
  }) !== null;
}

/**
 * Of twins, keeps those in front of a backdrop. It is all that tells of a dialog that has no role.
 * @param {Element[]} twins
 */
function aboveBackdrop(twins) {
  if (twins.length < 2) return twins;
  const backdrop = closestOf(elementAt(1, innerHeight - 2), (e) => {
    const box = e.getBoundingClientRect();
    const style = getComputedStyle(e);
    return box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9 && style.position === 'fixed' && !(Number(style.zIndex) < 0);
  });
  if (!backdrop) return twins;
  const floatsFree = (/** @type {Element} */ twin) => isOnTop(twin) && closestOf(twin, (e) => /^(fixed|absolute)$/.test(getComputedStyle(e).position));
  const front = twins.filter((twin) => isWithin(twin, backdrop) || floatsFree(twin));
  return front.length > 0 ? front : twins;
}

const modalIn = indexed(() => {
  const dialogs = everyElement('dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]').filter(isSeen)
    .filter((dialog) => dialog.matches(':modal') || attributeOf(dialog, 'aria-modal') === 'true' || hasBackdrop(dialog));
  // A drop-down may lie over the middle of the only one.
  return { modal: dialogs.filter(isOnTop).pop() || dialogs.filter((dialog) => dialog.matches(':modal')).pop() || null };
});

/** Returns the dialog that a person must deal with before anything else, or null. */
function frontModal() {
  return modalIn(document).modal;
}

/** @param {Element} element */
function isBehindModal(element) {
  if (closestOf(element, (e) => Element.prototype.hasAttribute.call(e, 'inert'))) return true;
  const modal = frontModal();
  if (!modal || isWithin(element, modal)) return false;
  if (modal.matches(':modal')) return true;
  // A dialog's own lists and calendars often live at the end of the page, and float over it.
  return closestOf(element, (e) => (e === element || /^(fixed|absolute)$/.test(getComputedStyle(e).position)) &&
    !isWithin(modal, e) && isOnTop(e)) === null;
}
