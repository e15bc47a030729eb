// @ts-check
// Getting an element ready for the browser's own input events.
/* global closestOf, elementAt, essenceOf, focusedElement, isClickable, isDisabled, labelsFor, recall, roleOf, squeeze, unchanged */
/* exported acted, aim, aimThrough, feltPointer, optionIndex, pick, prepareKey, prepareTyping, rejected, scrollAround, selectOption */

/** @typedef {{x: number, y: number}} Point */

const MOUSE_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];
/** Where in a box a click is tried, as fractions of its size. */
const SPOTS = [0.5, 0.15, 0.85, 0.02];
const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;
/** How long a watch outlives an action that was never sent or that a dialog held up, in milliseconds. */
const WATCH_LIFE = 10000;

/** Ends the current watch, and reports whether it swallowed the input. */
let endWatch = () => false;
/** @type {Element | null} */
let pointerTarget = null;
let pointerFelt = false;

/**
 * Judges the first of the coming events as it arrives, and swallows them all if it is astray.
 * @param {string[]} types
 * @param {(event: Event) => boolean} onTarget
 */
function watchInput(types, onTarget) {
  endWatch();
  /** @type {boolean | undefined} */
  let astray;
  /** @param {Event} event */
  const listener = (event) => {
    if (!event.isTrusted) return;
    if (astray === undefined) astray = !succeeds(() => onTarget(event));
    if (!astray) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const stop = () => types.forEach((type) => removeEventListener(type, listener, true));
  types.forEach((type) => addEventListener(type, listener, true));
  setTimeout(stop, WATCH_LIFE);
  endWatch = () => {
    stop();
    endWatch = () => false;
    return astray === true;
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

/** Lets what the action queued run, such as a form's submission, and says whether the action was stopped. */
async function acted() {
  const swallowed = endWatch();
  await new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
  return swallowed ? 'changed' : '';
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

/**
 * Reports whether a click there reaches the element, and no other control inside or above it.
 * @param {Element} element
 * @param {Point} point
 */
function reaches(element, point) {
  const own = [element, ...labelsFor(element)];
  const hit = closestOf(elementAt(point.x, point.y), (e) => own.includes(e) || isClickable(e));
  return hit !== null && own.includes(hit);
}

/** @param {Element} element @returns {Point | undefined} */
function clearSpot(element) {
  return [element, ...labelsFor(element)]
    .flatMap((part) => Array.from(part.getClientRects()))
    .flatMap((box) => SPOTS.flatMap((down) => SPOTS.map((across) => ({ x: box.x + box.width * across, y: box.y + box.height * down }))))
    .find((point) => reaches(element, point));
}

/** @param {Sealed} sealed @param {boolean} framed */
async function aim(sealed, framed) {
  const element = usable(sealed);
  let spot = framed ? undefined : clearSpot(element);
  if (!spot) {
    const shown = [element, ...labelsFor(element)].find((part) => part.getClientRects().length > 0) || element;
    shown.scrollIntoView({ block: 'center', inline: 'center', behavior: /** @type {ScrollBehavior} */ ('instant') });
    await nextPaint();
    spot = clearSpot(element);
  }
  if (!spot) throw new Error('it is hidden, or something else covers it');
  const essence = essenceOf(unchanged(sealed));
  watchInput(MOUSE_EVENTS, (event) => event instanceof MouseEvent && reaches(element, event) && essenceOf(element) === essence);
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

/** @param {Sealed} sealed */
function prepareKey(sealed) {
  const element = usable(sealed);
  const essence = essenceOf(element);
  if (element instanceof HTMLElement && focusedElement() !== element) element.focus();
  if (focusedElement() !== element) throw new Error('it does not take the focus');
  watchInput(KEY_EVENTS, () => focusedElement() === element && essenceOf(element) === essence);
}

/** @param {Sealed} sealed @param {string} text */
function prepareTyping(sealed, text) {
  const element = usable(sealed);
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : null;
  if (field ? /^(button|submit|reset|image|checkbox|radio|file)$/.test(field.type) : !element.matches(':read-write')) {
    throw new Error('it is not a field that takes text');
  }
  if (field && field.readOnly) throw new Error('it is read-only');
  if (field && PICKER_TYPES.test(field.type)) {
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    trial.value = text;
    if (trial.value !== text) throw new Error(`it is a ${field.type} field, which takes only its standard form, such as 2030-01-31 or 14:30`);
    return { text, picker: true };
  }
  if (field && field.maxLength >= 0 && text.length > field.maxLength) throw new Error(`it takes at most ${field.maxLength} characters`);
  if (field && field.type === 'number' && !/^(-?\d*[.,]?\d+)?$/.test(text)) throw new Error('it takes only a number');
  prepareKey(sealed);
  if (field) field.select();
  else /** @type {Selection} */ (getSelection()).selectAllChildren(element);
  return { text: field instanceof HTMLInputElement ? text.replace(/[\r\n]+/g, ' ') : text, picker: false };
}

/** @param {number} id @param {string} text */
function rejected(id, text) {
  const field = recall(id);
  return field instanceof HTMLInputElement && field === focusedElement() && field.value === '' && text.trim() !== '';
}

/** @param {Sealed} sealed @param {string} label */
function optionIndex(sealed, label) {
  const list = usable(sealed);
  if (!(list instanceof HTMLSelectElement)) throw new Error('it is not a plain drop-down list: click it, and then click the option');
  const options = Array.from(list.options).filter((option) => !option.matches(':disabled'));
  const matches = options.filter((option) => squeeze(option.label) === squeeze(label));
  if (matches.length > 1) throw new Error(`it has more than one option ${JSON.stringify(label)}`);
  if (matches.length === 0) {
    throw new Error(`it has no option ${JSON.stringify(label)}, only ${options.slice(0, 20).map((o) => JSON.stringify(squeeze(o.label))).join(', ')}`);
  }
  return matches[0].index;
}

/** @param {Sealed} sealed @param {string} label */
function selectOption(sealed, label) {
  return setValue(sealed, (list) => Object.assign(list, { selectedIndex: optionIndex(sealed, label) }));
}

/** @param {Sealed} sealed @param {string} value */
function pick(sealed, value) {
  return setValue(sealed, (field) => Object.assign(field, { value }));
}

/** @param {Sealed} sealed @param {(field: HTMLElement) => unknown} set */
function setValue(sealed, set) {
  if (!succeeds(() => Boolean(set(/** @type {HTMLElement} */ (usable(sealed)))))) return 'changed';
  const field = /** @type {HTMLElement} */ (recall(sealed.id));
  field.focus();
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return '';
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
