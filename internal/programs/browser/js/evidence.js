// @ts-check
// What the page shows of its fields, its messages and its errors.
/* global attributeOf, childrenOf, closestOf, drawnText, editorOf, everyElement, fieldKindOf, formOf, frontModal, isChecked, isMixed,
   isSecret, isSeen, isVisible, matchElements, nameOf, parentOf, recall, remember, roleOf, seenText, squeeze */
/* global isScoped, scopesOf */
/* exported fieldState, noteCell, openCombobox, overview, sightings, sight, textOf */

const MAX_SIGHTINGS = 200;
/** How far out from an emptied field, in elements, and in how much text, its value is looked for. */
const AROUND_DEPTH = 4;
const AROUND_LENGTH = 300;
/** How many times as tall as a field something may be, and still be only that field's place. */
const SNUG = 2.5;
/** A longer text is a part of the page, and no message. */
const MAX_MESSAGE = 600;
const ERROR_NAMES = /(^|[^a-z])(error|invalid-feedback|(alert|toast|flash|message|notif[a-z]*)[-_ ]+(is-)?(danger|fail))/i;
const MESSAGE_NAMES = /(^|[^a-z])(flash|toast|snackbar|notice|notification|alert|success|message|msg)/i;

/** @param {Element} element */
function textOf(element) {
  if (isSecret(element)) throw new Error('it holds a secret, which is never read');
  return heldBy(element);
}

/** @param {Element} element */
function heldBy(element) {
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (option) => squeeze(option.label)).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value.trim();
  return squeeze(drawnText(element));
}

/** @param {Element} element */
function namesOf(element) {
  return `${attributeOf(element, 'class')} ${attributeOf(element, 'id')}`.replace(/([a-z])([A-Z])/g, '$1 $2');
}

/** @param {Element} element */
function isMessage(element) {
  return closestOf(element, (e) => /^(status|alert)$/.test(roleOf(e)) || /polite|assertive/.test(attributeOf(e, 'aria-live')) ||
    (MESSAGE_NAMES.test(namesOf(e)) && (e.textContent || '').length < MAX_MESSAGE)) !== null;
}

/** @type {WeakMap<Node, number>} A text gets a new stamp whenever the page writes it. */
const stamps = new WeakMap();
let lastStamp = 0;
const rewrites = new MutationObserver((changes) => changes.forEach((change) => stamps.delete(change.target)));

/**
 * Returns the stamp of the text with which an element begins to show what is wanted.
 * @param {Element} element
 * @param {string} wanted
 * @returns {number}
 */
function stampOf(element, wanted) {
  for (const child of childrenOf(element)) {
    if (child instanceof Text && child.data.trim() !== '' && child.data.includes(wanted.split(' ')[0])) {
      if (!stamps.has(child)) stamps.set(child, ++lastStamp);
      rewrites.observe(child, { characterData: true });
      return stamps.get(child) || 0;
    }
    const inner = child instanceof Element ? stampOf(child, wanted) : 0;
    if (inner) return inner;
  }
  return 0;
}

/** @param {Element} element @param {string} text @param {string} wanted */
function sightingOf(element, text, wanted) {
  return { id: remember(element), text, stamp: stampOf(element, wanted), message: isMessage(element) };
}

/** @param {Element} element @param {string} wanted */
function shownBy(element, wanted) {
  if (element.matches('input, textarea, select')) return wanted ? textOf(element) : '';
  const plain = seenText(element);
  return squeeze(plain).normalize().includes(wanted) ? plain : seenText(element, { styled: true });
}

/**
 * Returns the elements that match the query and can be seen. With an empty
 * query, it returns the innermost blocks that hold the wanted text.
 * @param {Query} query @param {string} text
 */
function sightings(query, text) {
  const wanted = squeeze(text).normalize();
  if (query.selector || query.role || query.name) {
    return matchElements(query).filter(isSeen).slice(0, MAX_SIGHTINGS).map((e) => sightingOf(e, shownBy(e, wanted), wanted));
  }
  /** @type {ReturnType<typeof sightingOf>[]} */
  const found = [];
  /** @param {Element} block @param {string} shown */
  const onBlock = (block, shown) => {
    if (found.length >= MAX_SIGHTINGS || !squeeze(shown).normalize().includes(wanted)) return shown;
    found.push(sightingOf(block, shown, wanted));
    return '';
  };
  const roots = query.within && isScoped(query.within) ? scopesOf(query.within).filter(isSeen) : [document.documentElement].filter(Boolean);
  for (const root of roots) {
    // What is drawn inline is no block, so its text comes back whole.
    const rest = onBlock(root, seenText(root, { onBlock }));
    if (found.length === 0 && squeeze(rest).toLowerCase().includes(wanted.toLowerCase())) seenText(root, { onBlock, styled: true });
  }
  return found;
}

/**
 * Returns what an element shows, if it can be seen.
 * @param {number} id
 * @param {string} text is looked for
 */
function sight(id, text) {
  const element = recall(id);
  const wanted = squeeze(text).normalize();
  return isSeen(element) ? sightingOf(element, shownBy(element, wanted), wanted) : null;
}

/**
 * Returns the text beside a field, where a widget shows what was taken out of it.
 * @param {Element} field
 */
function textAround(field) {
  let text = '';
  let outer = parentOf(field);
  for (let depth = 0; outer && outer !== document.body && depth < AROUND_DEPTH; depth++) {
    if (outer.querySelectorAll('input:not([type=hidden]), textarea').length > 1) break;
    const wider = seenText(outer, { onBlock: (block, shown) => (/^(listbox|option|menu)$/.test(roleOf(block)) ? '' : shown) });
    if (wider.length > AROUND_LENGTH) break;
    text = wider;
    outer = parentOf(outer);
  }
  return text;
}

/**
 * Returns the decimal mark of the field's language, or else of the browser's.
 * @param {Element} field
 */
function decimalMarkOf(field) {
  if (field.matches('[type=number]')) return '.';
  const marked = closestOf(field, (e) => attributeOf(e, 'lang') !== '');
  const language = marked ? /^[a-z]{2,3}(-[a-z]{2}\b)?/i.exec(attributeOf(marked, 'lang')) : null;
  return (0.5).toLocaleString(language ? language[0] : undefined).includes(',') ? ',' : '.';
}

/**
 * Returns the encoding in which a field's form would submit it, if it would.
 * @param {Element} field
 */
function charsetOf(field) {
  const form = formOf(field);
  if (!form || !attributeOf(field, 'name')) return '';
  return attributeOf(form, 'accept-charset').trim().split(/[\s,]+/)[0] || document.characterSet;
}

/** @type {WeakMap<Element, Element>} Where each field stood, for those that are only put there while a value is edited. */
const cells = new WeakMap();

/** @param {Element} field */
function noteCell(field) {
  const parent = parentOf(field);
  const snug = parent && parent.getBoundingClientRect().height <= field.getBoundingClientRect().height * SNUG ? parent : null;
  const cell = closestOf(field, (e) => /^(grid)?cell$/.test(roleOf(e))) || snug;
  if (cell && cell !== document.body) cells.set(field, cell);
}

/**
 * Returns what a cell shows now that its field has gone, or null.
 * @param {Element} field
 */
function cellState(field) {
  const cell = cells.get(field);
  if (!cell || !cell.isConnected || !isSeen(cell) || cell.querySelector('input:not([type=hidden]), textarea, select')) return null;
  const text = squeeze(seenText(cell));
  return text.length <= AROUND_LENGTH ? { values: [text], visible: true, cell: true } : null;
}

/**
 * Returns what a field holds now, or null if it has gone. A secret is compared here, and never leaves.
 * @param {number} id @param {string} entered
 */
function fieldState(id, entered) {
  const field = recall(id, true);
  if (!field.isConnected) return cellState(field);
  // An editable region may draw its line numbers inside itself.
  const hasGutter = field.matches(':read-write') && field.querySelector('[contenteditable=false][aria-hidden=true]') !== null;
  const editor = hasGutter ? field : editorOf(field);
  let values = [editor ? seenText(editor).trim() : heldBy(field)];
  if (field instanceof HTMLSelectElement) values = Array.from(field.selectedOptions, (option) => squeeze(option.label));
  if (isSecret(field)) {
    const bare = (/** @type {string} */ text) => text.replace(/[\s/-]/g, '').toLowerCase();
    values = [values.map(bare).includes(bare(entered)) ? entered : 'something else'];
  }
  return {
    values,
    visible: isVisible(field),
    checked: isChecked(field),
    mixed: isMixed(field),
    group: field instanceof HTMLInputElement && field.type === 'radio' ? field.name : '',
    editor: editor !== null,
    multiple: field instanceof HTMLSelectElement && field.multiple,
    search: fieldKindOf(field) === 'search',
    lookUp: roleOf(field) === 'combobox' || /list|both|inline/.test(attributeOf(field, 'aria-autocomplete')),
    decimalMark: /\d[.,]\d{3}/.test(values.join()) ? decimalMarkOf(field) : '',
    disabled: field.matches(':disabled'),
    inList: listAround(field) !== null,
    charset: charsetOf(field),
    around: values.join('') === '' ? textAround(field) : '',
  };
}

/**
 * Returns the floating list of choices that an element is part of, or null.
 * @param {Element} part
 */
function listAround(part) {
  return closestOf(part, (e) => /^(fixed|absolute)$/.test(getComputedStyle(e).position) && e.querySelector('[role=listbox], [role=tree]') !== null);
}

/**
 * Returns the open drop-down that an option or a search field belongs to, if there is just one.
 * @param {number} id
 */
function openCombobox(id) {
  const part = recall(id);
  const isOption = roleOf(part) === 'option';
  const popUp = listAround(part);
  if (!isOption && !popUp) return { id: 0, name: '' };
  const belongs = (/** @type {Element} */ box) => isOption || (popUp !== null && !popUp.contains(box) && !box.contains(part));
  const open = everyElement('[role=combobox][aria-expanded=true], [aria-haspopup=listbox][aria-expanded=true]')
    .filter((box) => isSeen(box) && !box.querySelector('[role=option]') && belongs(box));
  return open.length === 1 ? { id: remember(open[0]), name: nameOf(open[0]) } : { id: 0, name: '' };
}

/** Returns what the page says is wrong: its error messages, and the fields that the browser would not submit. */
function complaints() {
  const marked = everyElement('[class], [id]').filter((e) => ERROR_NAMES.test(namesOf(e)) && (e.textContent || '').length < MAX_MESSAGE &&
    !e.matches('a, button, input, select, textarea, label, [role=button], tr, td, td *') && !e.querySelector('input, select, textarea') && isSeen(e));
  const messages = marked.filter((e) => !marked.some((outer) => outer !== e && outer.contains(e))).map((e) => squeeze(seenText(e)));
  const fields = everyElement('input:user-invalid, select:user-invalid, textarea:user-invalid, [aria-invalid=true]').filter(isSeen)
    .map((field) => `${nameOf(field)}: ${Reflect.get(field, 'validationMessage') || 'not valid'}`);
  return messages.concat(fields).filter((text) => /\p{L}/u.test(text));
}

/**
 * The worker can tell by this whether a request carries a secret, without reading it.
 * @param {string} text
 */
function fingerprint(text) {
  return new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 16777619), 2166136261) >>> 0;
}

/** Sums up the document, so that it can be compared with itself after an action. */
function overview() {
  const fields = /** @type {HTMLInputElement[]} */ (everyElement('input, textarea'));
  const secrets = fields.filter(isSecret);
  return {
    text: document.documentElement ? seenText(document.documentElement).replace(/\s*\n\s*/g, '\n').trim() : '',
    values: fields.filter((field) => !secrets.includes(field) && field.value !== '' && isVisible(field)).map((field) => field.value),
    complaints: complaints(),
    messages: everyElement('[role=status], [role=alert], [aria-live]').map((e) => squeeze(seenText(e))).filter(Boolean),
    rows: everyElement('tr, li, [role=row], [role=listitem]').length,
    modal: frontModal() !== null,
    asksPassword: secrets.some((field) => fieldKindOf(field) === 'password' && isSeen(field)),
    secretNames: secrets.map((field) => field.name).filter(Boolean),
    secretPrints: secrets.filter((field) => field.value !== '').flatMap((field) => [field.value, field.value.replace(/[\s-]/g, '')].map(fingerprint)),
  };
}
