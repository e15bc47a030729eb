// @ts-check
// Giving files to a file field. Until then they wait here, where the page cannot reach them.
/* global announceInput, isBehindModal, recall, remember, usable */
/* exported fileFieldOf, giveFiles, holdsFile, isFileField, stageBytes, stageFile */

/** @type {{name: string, type: string, pieces: Blob[]}[]} */
let stagedFiles = [];

/** @param {Element | null} element */
function isFileField(element) {
  return element instanceof HTMLInputElement && element.type === 'file';
}

/** @param {number} index is 0 for the first of an upload @param {string} name @param {string} type */
function stageFile(index, name, type) {
  stagedFiles = [...stagedFiles.slice(0, index), { name, type, pieces: [] }];
}

/** @param {string} base64 is the next piece of the file that was staged last */
function stageBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  stagedFiles[stagedFiles.length - 1].pieces.push(new Blob([bytes]));
}

/**
 * Returns the file field that the element is, labels or holds, or 0 if only a click can tell.
 * @param {Sealed} sealed
 */
function fileFieldOf(sealed) {
  const element = usable(sealed);
  const label = element.closest('label');
  const inside = Array.from(element.querySelectorAll('input')).filter(isFileField);
  const field = [element, label && label.control, inside.length === 1 ? inside[0] : null].find(isFileField);
  if (!field) return 0;
  // Widgets keep their hidden field anywhere in the page, so only what can be seen is behind a dialog.
  if (element.getClientRects().length > 0 && isBehindModal(element)) throw new Error('it is behind a dialog');
  checkTakes(/** @type {HTMLInputElement} */ (field));
  return remember(field);
}

/** @param {HTMLInputElement} field */
function checkTakes(field) {
  if (field.matches(':disabled')) throw new Error('its file field is disabled');
  if (stagedFiles.length > 1 && !field.multiple) throw new Error('it takes only one file');
}

/** @param {number} id @param {string} name */
function holdsFile(id, name) {
  return Array.from(/** @type {HTMLInputElement} */ (recall(id)).files || []).some((file) => file.name === name);
}

/** @param {number} id is a file field, which a script may have made without adding it to the page */
function giveFiles(id) {
  const field = /** @type {HTMLInputElement} */ (recall(id, true));
  checkTakes(field);
  const transfer = new DataTransfer();
  // What a form has yet to send would be lost if it were replaced.
  const sentWithForm = field.multiple && field.form !== null && field.name !== '';
  Array.from((sentWithForm && field.files) || []).forEach((earlier) => transfer.items.add(earlier));
  stagedFiles.forEach(({ name, type, pieces }) => transfer.items.add(new File(pieces, name, { type })));
  stagedFiles = [];
  field.files = transfer.files;
  announceInput();
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}
