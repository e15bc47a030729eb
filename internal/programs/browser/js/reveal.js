// @ts-check
// Bringing up an element that shows only under the pointer, or that a list draws only when it is scrolled to.
/* global SPOTS, announceInput, askProbe, closestOf, elementAt, everyElement, inScope, isBehindModal, isClickable, isNewlyShown, isScoped,
   isSeen, isWithin, matchElements, nameOf, nextPaint, recall, remember, roleOf, scopesOf, squeeze */
/* exported anySpot, finishFading, hiddenMatches, hidingPlace, isDrawnFor, startSweep, sweepOn */

/** How much of a screen is scrolled at a time, so that no row falls between two. */
const SWEEP_STEP = 0.9;
/** After this many screens with nothing new, a box is taken to hold all its rows already. */
const STILL_SCREENS = 12;
/** The longest fade or slide that is waited for, in milliseconds. */
const LONGEST_FADE = 1000;

/**
 * Returns what a query would match if it were showing.
 * @param {Query} query
 */
function hiddenMatches(query) {
  const name = squeeze(query.name).normalize();
  const fits = (/** @type {Element} */ e) => (query.role ? roleOf(e) === query.role.toLowerCase() : roleOf(e) !== '' || isClickable(e)) &&
    (!name || nameOf(e).normalize() === name);
  return inScope(query.selector ? everyElement(query.selector) : everyElement('*').filter(fits), query.within);
}

/**
 * Returns where the pointer would bring the element up, or 0: what holds it, or else its one row.
 * @param {Query} query
 */
function hidingPlace(query) {
  const isPlace = (/** @type {Element} */ e) => isSeen(e) && e.getBoundingClientRect().width * e.getBoundingClientRect().height > 0;
  let places = hiddenMatches(query).filter((e) => !isSeen(e)).map((e) => closestOf(e, isPlace));
  if (places.length === 0 && query.within && isScoped(query.within)) places = scopesOf(query.within);
  const [place, ...others] = new Set(places);
  // With several, the pointer would decide which record is meant.
  if (!place || others.length > 0 || place === document.body || place === document.documentElement || isBehindModal(place)) return 0;
  return remember(place);
}

/**
 * Reports whether the element, or else the row that it is to be found in, is on the page.
 * @param {Query} query
 */
function isDrawnFor(query) {
  if (query.within && query.within.text) return scopesOf(query.within).length > 0;
  return matchElements(query).length > 0;
}

/** @param {number} id */
async function anySpot(id) {
  const element = recall(id);
  const find = () => {
    const box = element.getBoundingClientRect();
    return SPOTS.flatMap((down) => SPOTS.map((across) => ({ x: box.x + box.width * across, y: box.y + box.height * down })))
      .find((point) => isWithin(elementAt(point.x, point.y) || document.documentElement, element));
  };
  if (!find()) {
    element.scrollIntoView({ block: 'center', behavior: /** @type {ScrollBehavior} */ ('instant') });
    await nextPaint();
  }
  const spot = find();
  if (!spot) throw new Error('what holds it is covered');
  addEventListener('pointerover', announceInput, { capture: true, once: true });
  return spot;
}

/** @param {number} id */
async function finishFading(id) {
  const fades = recall(id).getAnimations({ subtree: true }).filter((fade) => fade.effect && Number(fade.effect.getComputedTiming().endTime) <= LONGEST_FADE);
  await Promise.race([Promise.allSettled(fades.map((fade) => fade.finished)), new Promise((resolve) => setTimeout(resolve, LONGEST_FADE))]);
}

/** @type {{box: Element, from: number, started: boolean, text: string, still: number, waitedAt: number}[]} The boxes still to be scrolled through. */
let sweep = [];

/** @param {number} field is that of an open list, to which the sweep is limited, or 0 */
function startSweep(field) {
  const scrolls = (/** @type {Element} */ e) => e.scrollHeight > e.clientHeight + 1 && e.clientHeight > 0;
  const boxes = everyElement('*').filter((e) => scrolls(e) && e !== document.documentElement && !(e instanceof HTMLTextAreaElement) &&
    /auto|scroll/.test(getComputedStyle(e).overflowY) && isSeen(e) && !isBehindModal(e) && (!field || isNewlyShown(e)));
  const page = document.scrollingElement;
  // Lists come before what holds them.
  boxes.reverse();
  if (!field && page && scrolls(page)) boxes.push(page);
  sweep = boxes.map((box) => ({ box, from: box.scrollTop, started: false, text: '', still: 0, waitedAt: 0 }));
}

/** @param {Element} box @param {number} top */
async function scrollAndDraw(box, top) {
  const before = box.textContent;
  announceInput();
  addEventListener('scroll', announceInput, { capture: true, once: true });
  box.scrollTo({ top, behavior: /** @type {ScrollBehavior} */ ('instant') });
  // The browser's own event comes only with the next frame. Most lists draw at once, and need not wait for it.
  (box === document.scrollingElement ? document : box).dispatchEvent(new Event('scroll', { bubbles: box === document.scrollingElement }));
  await askProbe();
  if (box.textContent === before) await nextPaint();
}

/** Scrolls one screen further. It says whether all boxes have been gone through, and whether the page is at rest. */
async function sweepOn() {
  const at = sweep[0];
  if (!at) return { over: true, quiet: true };
  const { box } = at;
  const text = box.textContent || '';
  at.still = text === at.text ? at.still + 1 : 0;
  at.text = text;
  const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  if (!at.started) {
    at.started = true;
    await scrollAndDraw(box, 0);
  } else if (!atEnd && box.isConnected && at.still <= STILL_SCREENS) {
    // Even a box that holds all its rows may load more at its end.
    await scrollAndDraw(box, at.still === STILL_SCREENS ? box.scrollHeight : box.scrollTop + box.clientHeight * SWEEP_STEP);
  } else if (at.waitedAt !== box.scrollHeight) {
    at.waitedAt = box.scrollHeight;
    await nextPaint();
  } else {
    sweep.shift();
    await scrollAndDraw(box, at.from);
  }
  return { over: false, quiet: await askProbe() };
}
