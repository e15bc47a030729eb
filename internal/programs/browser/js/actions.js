// @ts-check
// Watching the browser's own input events, and waiting for what they set off.
/* global closestOf, elementAt, essenceOf, focusedElement, isDisabled, isBehindModal, recall, roleOf, unchanged */
/* exported KEY_EVENTS, acted, announceInput, askProbe, nextPaint, prepareKey, quiet, scrollAround, succeeds, usable, watchInput */

const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];
/** How long a watch outlives an action that was never sent or that a dialog held up, in milliseconds. */
const WATCH_LIFE = 10000;
/** How often the probe is asked whether the page is still busy, in milliseconds. */
const BUSY_INTERVAL = 4;
/** The twin of longestTimer in settle.go. */
const LONGEST_TIMER = 3000;

/**
 * Ends the current watch. It returns 'changed' if all the input was swallowed, and 'strayed' if only its end was.
 * @type {() => string}
 */
let endWatch = () => '';

/** Tells the probe that what the page does next is the action's doing. */
function announceInput() {
  performance.dispatchEvent(new Event('ambit-input'));
}

/**
 * Judges the coming events as they arrive. From the first that is astray, it swallows them all.
 * @param {string[]} types
 * @param {(event: Event, first: boolean) => boolean} onTarget
 */
function watchInput(types, onTarget) {
  endWatch();
  let passed = 0;
  let astray = false;
  /** @param {Event} event */
  const listener = (event) => {
    if (!event.isTrusted) return;
    astray = astray || !succeeds(() => onTarget(event, passed === 0));
    if (astray) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      passed++;
      announceInput();
    }
  };
  const stop = () => types.forEach((type) => removeEventListener(type, listener, true));
  types.forEach((type) => addEventListener(type, listener, true));
  setTimeout(stop, WATCH_LIFE);
  endWatch = () => {
    stop();
    endWatch = () => '';
    if (!astray) return '';
    return passed === 0 ? 'changed' : 'strayed';
  };
}

/** @param {() => boolean} test */
function succeeds(test) {
  try {
    return test();
  } catch (changed) {
    return false;
  }
}

/** Lets the tasks that are already queued run, such as a form's submission. */
function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/**
 * Reports whether the page has no timer of up to that many milliseconds left to run.
 * @param {number} longest
 */
async function askProbe(longest = LONGEST_TIMER) {
  await nextTask();
  return performance.dispatchEvent(new CustomEvent('ambit-busy', { cancelable: true, detail: longest }));
}

/**
 * Waits for the page's timers and redraws, and reports whether they ended in time.
 * @param {number} patience @param {number} longest
 */
async function quiet(patience, longest) {
  const end = performance.now() + patience;
  while (!(await askProbe(longest))) {
    if (performance.now() >= end) return false;
    await new Promise((resolve) => setTimeout(resolve, BUSY_INTERVAL));
  }
  return true;
}

/** Ends an action. It says whether the input was stopped, and whether the page is already at rest. */
async function acted() {
  const stopped = endWatch();
  return { stopped, quiet: await askProbe() };
}

/** Waits until the page has been drawn, or would have been if it were showing. */
function nextPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Sealed} sealed */
function usable(sealed) {
  const element = unchanged(sealed);
  if (roleOf(element) === 'iframe') throw new Error('it is a frame whose content cannot be read');
  if (isDisabled(element)) throw new Error('it is disabled');
  return element;
}

/** @param {Sealed} sealed */
function prepareKey(sealed) {
  const element = usable(sealed);
  const essence = essenceOf(element);
  if (element instanceof HTMLElement && focusedElement() !== element) {
    if (isBehindModal(element)) throw new Error('it is behind a dialog');
    element.focus();
  }
  if (focusedElement() !== element) throw new Error('it does not take the focus');
  watchInput(KEY_EVENTS, (_, first) => !first || (focusedElement() === element && essenceOf(element) === essence));
}

/** @param {number} id is 0 for the middle of the page @param {number} right @param {number} down */
async function scrollAround(id, right, down) {
  const start = id ? recall(id) : elementAt(innerWidth / 2, innerHeight / 2);
  const box = closestOf(start, (e) => e !== document.documentElement && /auto|scroll/.test(getComputedStyle(e).overflow) &&
    (down ? e.scrollHeight > e.clientHeight : e.scrollWidth > e.clientWidth));
  (box || window).scrollBy({
    left: right * (box ? box.clientWidth : innerWidth),
    top: down * (box ? box.clientHeight : innerHeight),
    behavior: /** @type {ScrollBehavior} */ ('instant'),
  });
  await nextPaint();
}
