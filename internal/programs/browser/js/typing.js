// @ts-check
// Getting a field ready to take a new value.
/* global KEY_EVENTS, announceInput, askProbe, attributeOf, bringIntoReach, closestOf, elementAt, fieldKindOf, focusedElement,
   isBehindModal, isClickable, isSecret, isSeen, labelsFor, noteCell, recall, remember, squeeze, succeeds, usable, watchInput */
/* exported betweenKeys, dismissPopUp, editorOf, enterField, enterList, innerField, leaveField, optionIndex, pick, selectOption, selectValue,
   takesText, typingResult */

const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;
/** A field no larger than this, in pixels, only catches the keys for a widget that is drawn elsewhere. */
const TINY = 4;
/** How much larger than a field its own placeholder or floating label may be. */
const OWN_COVER = 2;

/** @param {Element} element */
function inputOf(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : null;
}

/** @param {Element} element */
function takesText(element) {
  const field = inputOf(element);
  return field ? !/^(button|submit|reset|image|checkbox|radio|file)$/.test(field.type) : element.matches(':read-write');
}

/**
 * Returns what a person sees of a field: itself, or the widget that hides it.
 * @param {Element} field
 */
function widgetOf(field) {
  return closestOf(field, (e) => {
    const box = e.getBoundingClientRect();
    return box.width > TINY && box.height > TINY && isSeen(e);
  }) || field;
}

/**
 * Returns the code editor for which a hidden text area takes the keys, or null.
 * @param {Element} field
 */
function editorOf(field) {
  return field instanceof HTMLTextAreaElement && widgetOf(field) !== field ? widgetOf(field) : null;
}

/** @param {Element} field */
function isUncovered(field) {
  const widget = widgetOf(field);
  const box = widget.getBoundingClientRect();
  const own = [widget, ...labelsFor(field)];
  return [0.5, 0.1, 0.9].some((across) => [0.5, 0.05].some((down) => {
    const cover = elementAt(box.x + box.width * across, box.y + box.height * down);
    if (!cover) return false;
    if (closestOf(cover, (e) => own.includes(e))) return true;
    // A field that lets the pointer through shows what holds it.
    if (getComputedStyle(widget).pointerEvents === 'none') return closestOf(widget, (e) => e === cover) !== null && cover !== document.documentElement;
    const over = cover.getBoundingClientRect();
    return over.height <= box.height * OWN_COVER && over.width <= box.width * OWN_COVER + box.height * OWN_COVER &&
      closestOf(cover, (e) => e === widget.parentElement) !== null && widget.parentElement !== document.body;
  }));
}

/** Typing opens calendars and lists, and some stay open until the mouse goes down elsewhere. */
let mayHavePopUp = false;

/**
 * Tells the page, once after typing, that the mouse has gone down beside a covered element. Nothing is clicked.
 * @param {Element} covered
 */
function dismissPopUp(covered) {
  const beside = closestOf(covered, (e) => e !== covered && !isClickable(e));
  if (!mayHavePopUp || !beside || isBehindModal(covered)) return;
  mayHavePopUp = false;
  for (const type of ['pointerdown', 'mousedown']) beside.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}

/**
 * Returns the one field inside a widget, such as an editor, or else the element itself.
 * @param {number} id
 */
function innerField(id) {
  const widget = recall(id);
  const fields = Array.from(widget.querySelectorAll('input:not([type=hidden]), textarea, [contenteditable=true]')).filter(takesText);
  return takesText(widget) || fields.length !== 1 ? id : remember(fields[0]);
}

/**
 * Returns the field if a person could use it now.
 * @param {Sealed} sealed
 */
function reachable(sealed) {
  const field = usable(sealed);
  if (isBehindModal(field)) throw new Error('it is behind a dialog');
  if (!isUncovered(field)) bringIntoReach(widgetOf(field), () => isUncovered(field));
  if (!isUncovered(field)) {
    // A calendar or a list of suggestions that the last field opened goes away once that loses the focus.
    const last = focusedElement();
    if (last !== field && takesText(last)) /** @type {HTMLElement} */ (field).focus();
    dismissPopUp(field);
    throw new Error('something else covers it');
  }
  return field;
}

/**
 * Returns the text that a number field must be given for a number that may have a decimal comma.
 * The browser would drop the comma, and 2,5 would become 25.
 * @param {string} text
 */
function numberToType(text) {
  if (!/^(-?\d*[.,]?\d+)?$/.test(text)) throw new RangeError('it takes only a number');
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new RangeError(`${text} could mean ${text.replace(',', '')} or ${text.replace(',', '.')}, so it was not typed`);
  }
  return text.replace(',', '.');
}

/**
 * Checks that the field can take the text, and gives it the focus.
 * @param {Sealed} sealed
 * @param {string} text
 */
async function enterField(sealed, text) {
  if (!takesText(usable(sealed))) throw new Error('it is not a field that takes text');
  const element = /** @type {HTMLElement} */ (reachable(sealed));
  const field = inputOf(element);
  if (field && field.readOnly) throw new Error('it is read-only');
  if (field && PICKER_TYPES.test(field.type)) {
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    trial.value = text;
    if (trial.value !== text) throw new RangeError(`it is a ${field.type} field, which takes only its standard form, such as 2030-01-31 or 14:30`);
    return { picker: true, quiet: await takeFocus(element) };
  }
  fitted(element, text);
  const kind = fieldKindOf(element);
  const quiet = await takeFocus(element);
  // Most pages make nothing of the focus, and the worker is spared a second question.
  return { picker: false, quiet, selected: quiet ? selectValue(sealed.id, kind, text) : null };
}

/**
 * Gives an element the focus, and reports whether the page is at rest after that.
 * @param {HTMLElement} element
 */
function takeFocus(element) {
  announceInput();
  element.focus();
  return askProbe();
}

/**
 * Checks that a list has the option, and gives it the focus.
 * @param {Sealed} sealed
 * @param {string} label
 */
async function enterList(sealed, label) {
  optionIndex(sealed, label);
  return { quiet: await takeFocus(/** @type {HTMLElement} */ (recall(sealed.id))) };
}

/**
 * Returns the text as this field can take it.
 * @param {Element} element
 * @param {string} text
 */
function fitted(element, text) {
  const field = inputOf(element);
  if (field && field.maxLength >= 0 && text.length > field.maxLength) throw new RangeError(`it takes at most ${field.maxLength} characters`);
  if (field && field.type === 'number') return numberToType(text);
  return field instanceof HTMLInputElement ? text.replace(/[\r\n]+/g, ' ') : text;
}

/**
 * Reports whether the page has put the focused field in the place of another.
 * @param {Element} old @param {string} kind is the old one's
 */
function isSuccessor(old, kind) {
  const next = focusedElement();
  return !(old.isConnected && isSeen(old)) && takesText(next) && fieldKindOf(next) === kind;
}

/**
 * Selects the whole value of a field that has had time to answer the focus, and watches the keys.
 * @param {number} id @param {string} kind @param {string} text
 */
function selectValue(id, kind, text) {
  let element = focusedElement();
  const entered = recall(id, true);
  if (element !== entered && !isSuccessor(entered, kind)) return { lost: true };
  if (fieldKindOf(element) !== kind) throw new Error('changed');
  const typed = fitted(element, text);
  const field = inputOf(element);
  const editor = editorOf(element) !== null;
  mayHavePopUp = true;
  hasReacted();
  if (!isSecret(element)) noteCell(element);
  if (field) field.select();
  else /** @type {Selection} */ (getSelection()).selectAllChildren(element);
  watchInput(KEY_EVENTS, (event) => {
    // Pages move on by themselves once a field is full, so a key may come up elsewhere.
    if (event.type === 'keyup' || focusedElement() === element) return true;
    if (!isSuccessor(element, kind) || attributeOf(focusedElement(), 'name') !== attributeOf(element, 'name')) return false;
    element = focusedElement();
    return true;
  });
  const heard = performance.dispatchEvent(new Event('ambit-heard', { cancelable: true }));
  return { lost: false, id: remember(element), text: typed, editor, rich: !field, heard };
}

/** Reports whether the page has set a timer, or the like, since this was last asked. */
function hasReacted() {
  return !performance.dispatchEvent(new Event('ambit-reacted', { cancelable: true }));
}

/** Lets the timers run with which a mask moves the caret, and reports whether the page set any. */
async function betweenKeys() {
  const reacted = hasReacted();
  if (reacted) await new Promise((resolve) => setTimeout(resolve));
  return reacted;
}

/**
 * Says what became of the keys: none was taken, or the page's timers may have fallen behind them.
 * @param {number} id
 * @param {string} text
 */
function typingResult(id, text) {
  const field = recall(id);
  if (!(field instanceof HTMLInputElement) || field !== focusedElement()) return {};
  return { rejected: field.value === '' && text.trim() !== '', outrun: hasReacted() && field.value !== text };
}

/**
 * Moves the focus from a field to the button that is about to be clicked, as the click would,
 * so that the page has dealt with the field's value before that is read back.
 * @param {Sealed} sealed
 */
async function leaveField(sealed) {
  const button = /** @type {HTMLElement} */ (usable(sealed));
  const field = /** @type {HTMLElement} */ (focusedElement());
  if (!takesText(field) || isBehindModal(button)) return { quiet: true };
  announceInput();
  button.focus({ preventScroll: true });
  if (focusedElement() === field) field.blur();
  return { quiet: await askProbe() };
}

/** @param {Sealed} sealed @param {string} label */
function optionIndex(sealed, label) {
  if (!(usable(sealed) instanceof HTMLSelectElement)) throw new Error('it is not a plain drop-down list: use a choose step');
  const list = /** @type {HTMLSelectElement} */ (reachable(sealed));
  const options = Array.from(list.options).filter((option) => !option.matches(':disabled'));
  const matches = options.filter((option) => squeeze(option.label) === squeeze(label));
  if (matches.length > 1) throw new Error(`it has more than one option ${JSON.stringify(label)}`);
  if (matches.length === 0) {
    throw new Error(`it has no option ${JSON.stringify(label)}, only ${options.slice(0, 20).map((o) => JSON.stringify(squeeze(o.label))).join(', ')}`);
  }
  return matches[0].index;
}

/**
 * In a multiple list, the other choices stay.
 * @param {Sealed} sealed
 * @param {string} label
 */
function selectOption(sealed, label) {
  return setValue(sealed, (list) => Object.assign(/** @type {HTMLSelectElement} */ (list).options[optionIndex(sealed, label)], { selected: true }));
}

/** @param {Sealed} sealed @param {string} value */
function pick(sealed, value) {
  return setValue(sealed, (field) => Object.assign(field, { value }));
}

/** @param {Sealed} sealed @param {(field: HTMLElement) => unknown} set */
function setValue(sealed, set) {
  if (!succeeds(() => Boolean(set(/** @type {HTMLElement} */ (usable(sealed)))))) return 'changed';
  const field = /** @type {HTMLElement} */ (recall(sealed.id));
  announceInput();
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return '';
}
