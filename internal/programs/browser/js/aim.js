// @ts-check
// Finding a point at which the pointer reaches an element, and nothing else.
/* global closestOf, dismissPopUp, elementAt, essenceOf, isClickable, labelsFor, nextPaint, parentOf, recall, roleOf,
   unchanged, usable, watchInput */
/* exported SPOTS, aim, aimThrough, bringIntoReach, feltPointer */

/** @typedef {{x: number, y: number}} Point */

const MOUSE_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
/** Where in a box a click is tried, as fractions of its size. */
const SPOTS = [0.5, 0.15, 0.85, 0.02];
/** Where in its scrolling box an element is tried, when something that does not scroll covers the middle. */
const PLACES = [0.5, 0.7, 0.3, 0.85, 0.15, 0.95, 0.05];
/** How large the drawn face of a box or a switch can be, in pixels. */
const LARGEST_SKIN = 64;
const INSTANT = /** @type {ScrollBehavior} */ ('instant');
/** How long an element that is sliding into place is awaited, in milliseconds. */
const LONGEST_MOVE = 1000;

/** @type {Element | null} */
let pointerTarget = null;
let pointerFelt = false;

/**
 * Reports whether a click there reaches the element, and no other control inside or above it.
 * @param {Element} element
 * @param {Point} point
 */
function reaches(element, point) {
  const own = [element, ...labelsFor(element)];
  const top = elementAt(point.x, point.y);
  // A drop-down may call the text of its choice a text box, though it takes none.
  const hit = closestOf(top, (e) => own.includes(e) || (isClickable(e) && (roleOf(e) !== 'textbox' || e.matches('input, textarea, :read-write'))));
  return (hit !== null && own.includes(hit)) || (top !== null && isSkinOf(element, top));
}

/**
 * Reports whether a cover is the drawn face of a box or a drop-down, which takes the clicks for it.
 * @param {Element} field
 * @param {Element} cover
 */
function isSkinOf(field, cover) {
  const widget = parentOf(cover);
  const parent = parentOf(field);
  if (!widget || !parent || ![parent, parentOf(parent)].includes(widget) || roleOf(cover) !== '') return false;
  const size = cover.getBoundingClientRect();
  const isBox = field.matches('input[type=checkbox], input[type=radio]') && size.width <= LARGEST_SKIN;
  return (isBox || field.matches('input[role=combobox]')) && size.height <= LARGEST_SKIN && widget.querySelectorAll('input').length === 1;
}

/** @param {Element} element @returns {Point | undefined} */
function clearSpot(element) {
  return [element, ...labelsFor(element)]
    .flatMap((part) => Array.from(part.getClientRects()))
    .flatMap((box) => SPOTS.flatMap((down) => SPOTS.map((across) => ({ x: box.x + box.width * across, y: box.y + box.height * down }))))
    .find((point) => reaches(element, point));
}

/**
 * Returns the nearest box that scrolls the element along one axis.
 * @param {Element} element
 * @param {boolean} across
 */
function scrollerOf(element, across) {
  return closestOf(element, (e) => {
    if (e === element || e === document.body || e === document.documentElement) return false;
    const style = getComputedStyle(e);
    return /auto|scroll/.test(across ? style.overflowX : style.overflowY) &&
      (across ? e.scrollWidth > e.clientWidth : e.scrollHeight > e.clientHeight);
  }) || document.scrollingElement || document.documentElement;
}

/** @param {Element} scroller */
function viewOf(scroller) {
  return scroller === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
}

/**
 * Scrolls the element out from under frozen columns and headers. If no place is free, it scrolls back.
 * @param {Element} element
 * @param {() => unknown} isClear
 */
function scrollClear(element, isClear) {
  const wide = scrollerOf(element, true);
  const tall = scrollerOf(element, false);
  const left = wide.scrollLeft;
  const top = tall.scrollTop;
  for (const down of tall.scrollHeight > tall.clientHeight ? PLACES : [0.5]) {
    for (const across of wide.scrollWidth > wide.clientWidth ? PLACES : [0.5]) {
      const box = element.getBoundingClientRect();
      wide.scrollBy({ left: box.x + box.width / 2 - viewOf(wide).x - viewOf(wide).width * across, behavior: INSTANT });
      tall.scrollBy({ top: box.y + box.height / 2 - viewOf(tall).y - viewOf(tall).height * down, behavior: INSTANT });
      if (isClear()) return;
    }
  }
  wide.scrollTo({ left, behavior: INSTANT });
  tall.scrollTo({ top, behavior: INSTANT });
}

/**
 * Scrolls until nothing covers the element, if any scrolling does that.
 * @param {Element} element
 * @param {() => unknown} isClear
 */
function bringIntoReach(element, isClear) {
  const shown = [element, ...labelsFor(element)].find((part) => part.getClientRects().length > 0) || element;
  shown.scrollIntoView({ block: 'center', inline: 'center', behavior: INSTANT });
  if (!isClear()) scrollClear(shown, isClear);
}

/**
 * Waits while the element, or what holds it, is sliding or growing into place.
 * @param {Element} element
 */
async function comeToRest(element) {
  const moving = document.getAnimations().filter((animation) => {
    const effect = animation.effect;
    if (!(effect instanceof KeyframeEffect) || animation.playState !== 'running' || effect.pseudoElement) return false;
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((property) =>
      /^(transform|translate|scale|top|left|right|bottom|margin.*|(max)?(height|width))$/i.test(property)));
    return moves && Number(effect.getComputedTiming().endTime) <= LONGEST_MOVE && closestOf(element, (e) => e === effect.target);
  });
  if (moving.length === 0) return;
  await Promise.race([
    Promise.allSettled(moving.map((animation) => animation.finished)),
    new Promise((resolve) => setTimeout(resolve, LONGEST_MOVE)),
  ]);
}

/** @param {Sealed} sealed @param {boolean} framed */
async function aim(sealed, framed) {
  const element = usable(sealed);
  await comeToRest(element);
  let spot = framed ? undefined : clearSpot(element);
  if (!spot) {
    bringIntoReach(element, () => clearSpot(element));
    await nextPaint();
    spot = clearSpot(element);
  }
  if (!spot) dismissPopUp(element);
  if (!spot) throw new Error('it is hidden, or something else covers it');
  const essence = essenceOf(unchanged(sealed));
  watchInput(MOUSE_EVENTS, (event, first) =>
    !first || (event instanceof MouseEvent && reaches(element, event) && essenceOf(element) === essence));
  pointerTarget = framed ? element : null;
  pointerFelt = false;
  return spot;
}

addEventListener('pointermove', (event) => {
  if (pointerTarget && event.isTrusted) pointerFelt = reaches(pointerTarget, event);
}, true);

/** Reports whether the pointer's last move reached the element aimed at, and waits a moment if not. */
async function feltPointer() {
  if (!pointerFelt) await nextPaint();
  return pointerFelt;
}

/**
 * Turns a point inside a frame into one in this document.
 * @param {number} id is the frame's element
 * @param {Point} inner
 */
function aimThrough(id, inner) {
  const frame = /** @type {HTMLElement} */ (recall(id));
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const x = box.x + (frame.clientLeft + parseFloat(style.paddingLeft) + inner.x) * box.width / frame.offsetWidth;
  const y = box.y + (frame.clientTop + parseFloat(style.paddingTop) + inner.y) * box.height / frame.offsetHeight;
  if (elementAt(x, y) !== frame) throw new Error('something else covers its frame');
  return { x, y };
}
