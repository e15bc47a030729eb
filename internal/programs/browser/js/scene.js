// @ts-check
// What a card shows of a document: its values, the control's row, and where the control and the secrets are.
/* global attributeOf, childrenOf, closestOf, drawnText, everyElement, fingerprint, fitted, formOf, heldBy, inputOf, isBehindModal, isChecked,
   isDrawn, isSecret, isVisible, labelsFor, nameOf, nextPaint, optionIndex, recall, roleOf, squeeze, takesText, usable, clearSpot,
   bringIntoReach, dismissPopUp */
/* exported canRun, frameBox, reveal, scene, surroundings */

const FIELDS = 'input, textarea, select, [contenteditable=""], [contenteditable=true], [role=checkbox], [role=switch], [role=combobox]';
/** How much of a value, a name or a row is read, in UTF-16 units. The worker cuts them to its own limits. */
const MAX_SCENE_TEXT = 4000;
const MAX_SCENE_VALUES = 1000;

/** @type {WeakMap<Element, string>} What each field held before the agent changed it, or holds now if it has not. */
const formerValues = new WeakMap();
/** @type {WeakSet<Element>} */
const touched = new WeakSet();
/** Whether the last action chose from a list of the page's own making, which sets its field by script. */
let choseOption = false;
let followsInput = false;

/** @param {Element} field */
function isToggle(field) {
  return /^(checkbox|radio|switch)$/.test(roleOf(field));
}

/** @param {Element} field */
function valueIn(field) {
  if (isToggle(field)) return isChecked(field) ? '☑' : '☐';
  return heldBy(field);
}

/** Returns the document's fields, and notes what each holds until the agent changes it. */
function followFields() {
  if (!followsInput) addEventListener('input', (event) => touched.add(/** @type {Element} */ (event.composedPath()[0])), true);
  followsInput = true;
  const fields = everyElement(FIELDS).filter((e) => !e.matches('input:is([type=button], [type=submit], [type=reset], [type=image])'));
  for (const field of fields) {
    if (choseOption && formerValues.has(field) && formerValues.get(field) !== valueIn(field)) touched.add(field);
    if (!touched.has(field) || !formerValues.has(field)) formerValues.set(field, valueIn(field));
  }
  return fields;
}

/** @param {Element} field */
function isChanged(field) {
  return touched.has(field) && formerValues.get(field) !== valueIn(field);
}

/**
 * Returns the fields that go with a control: those of its form, or else of its row, its dialog or its page.
 * @param {Element} control @param {Element[]} fields
 */
function fieldsOf(control, fields) {
  const form = formOf(control) || closestOf(control, (e) => e instanceof HTMLFormElement);
  if (form) return fields.filter((field) => (formOf(field) === form || Node.prototype.contains.call(form, field)) && !field.matches(':disabled'));
  if (roleOf(control) === 'link') return [];
  const holder = closestOf(control, (e) => /^(row|listitem|dialog|alertdialog)$/.test(roleOf(e)));
  return fields.filter((field) => isVisible(field) && valueIn(field) !== '' && (!holder || closestOf(field, (e) => e === holder)));
}

/** @param {Element} field */
function describeField(field) {
  const secret = isSecret(field);
  const changed = isChanged(field);
  return {
    name: (nameOf(field) || attributeOf(field, 'name') || attributeOf(field, 'id')).slice(0, MAX_SCENE_TEXT),
    key: attributeOf(field, 'name'),
    value: secret ? '' : valueIn(field).slice(0, MAX_SCENE_TEXT),
    was: changed && !secret ? String(formerValues.get(field)).slice(0, MAX_SCENE_TEXT) : '',
    hidden: !isVisible(field),
    secret,
    changed,
  };
}

/** @param {Element} element */
function boxOf(element) {
  const shown = [element, ...labelsFor(element)].find((part) => part.getClientRects().length > 0) || element;
  const { left, top, right, bottom } = shown.getBoundingClientRect();
  return { left, top, right, bottom };
}

/** @param {Element} control */
function rowOf(control) {
  const row = closestOf(control, (e) => roleOf(e) === 'row') || closestOf(control, (e) => /^(listitem|article)$/.test(roleOf(e)));
  if (!row) return '';
  const cells = roleOf(row) === 'row' ? Array.from(childrenOf(row)).filter((cell) => cell instanceof Element) : [row];
  return cells.map((cell) => squeeze(drawnText(/** @type {Element} */ (cell), MAX_SCENE_TEXT))).filter(Boolean).join(' | ');
}

/**
 * @param {number} id is the control, or 0 if it is not in this document
 * @param {boolean} acting says that an action is about to be taken, so only the changed values are wanted
 */
function scene(id, acting) {
  const control = id && recall(id, true).isConnected ? recall(id) : null;
  const fields = followFields();
  const related = new Set(control && !acting ? fieldsOf(control, fields) : []);
  if (acting) choseOption = control !== null && roleOf(control) === 'option';
  if (acting && control) touched.add(closestOf(control, (e) => fields.includes(e)) || control);
  const secrets = /** @type {HTMLInputElement[]} */ (fields.filter(isSecret));
  const isLeftOut = (/** @type {Element} */ field) => field.matches('input[type=radio]:not(:checked)');
  return {
    values: fields.filter((field) => (related.has(field) || isChanged(field)) && !isLeftOut(field))
      .sort((a, b) => Number(isChanged(b)) - Number(isChanged(a))).slice(0, MAX_SCENE_VALUES).map(describeField),
    row: control ? rowOf(control) : '',
    control: control && boxOf(control),
    secretBoxes: secrets.filter(isDrawn).map(boxOf),
    secretNames: secrets.map((field) => field.name).filter(Boolean),
    secretPrints: secrets.filter((field) => field.value).flatMap((field) => [field.value, field.value.replace(/[\s-]/g, '')].map(fingerprint)),
    width: innerWidth,
  };
}

/**
 * Returns where a frame's document is within this one.
 * @param {number} id is the frame's element
 */
function frameBox(id) {
  const frame = recall(id);
  const box = boxOf(frame);
  const style = getComputedStyle(frame);
  return { ...box, left: box.left + frame.clientLeft + parseFloat(style.paddingLeft), top: box.top + frame.clientTop + parseFloat(style.paddingTop) };
}

/**
 * Scrolls a control into view, for its picture.
 * @param {number} id
 */
async function reveal(id) {
  const control = recall(id);
  if (clearSpot(control) && window === top) return;
  bringIntoReach(control, () => clearSpot(control));
  await nextPaint();
}

/**
 * Throws the reason for which an action would be refused, without taking any part of it.
 * @param {Sealed} sealed @param {{kind: string, text: string}} action
 */
async function canRun(sealed, { kind, text }) {
  const element = usable(sealed);
  if (kind === 'select') optionIndex(sealed, text);
  if (kind === 'type') {
    if (!takesText(element)) throw new Error('it is not a field that takes text');
    const field = inputOf(element);
    if (field && field.readOnly) throw new Error('it is read-only');
    fitted(element, text);
  }
  if (kind === 'press') return;
  if (!isVisible(element)) throw new Error('it is hidden');
  if (isBehindModal(element)) throw new Error('it is behind a dialog');
  if (kind !== 'click' || clearSpot(element)) return;
  await reveal(sealed.id);
  if (!clearSpot(element)) dismissPopUp(element);
  if (!clearSpot(element)) throw new Error('it is hidden, or something else covers it');
}

/**
 * Returns an element's text without the captions of its buttons and links.
 * @param {Element} element
 * @returns {string}
 */
function proseOf(element) {
  if (!isDrawn(element) || /^(button|link|menuitem|tab|textbox|combobox|listbox)$/.test(roleOf(element))) return '';
  return Array.from(childrenOf(element), (child) => {
    if (child instanceof Element) return ` ${proseOf(child)} `;
    return child instanceof Text ? child.data : '';
  }).join('');
}

/**
 * Returns what the dialog around a control itself says, or null if this document has none around it.
 * @param {number} id
 */
function surroundings(id) {
  const dialog = closestOf(recall(id), (e) => /^(alert)?dialog$/.test(roleOf(e)) || attributeOf(e, 'aria-modal') === 'true');
  return dialog && squeeze(`${nameOf(dialog)} ${proseOf(dialog)}`).slice(0, MAX_SCENE_TEXT);
}
