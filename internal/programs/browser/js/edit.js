// @ts-check
// Reading a long text whole, and selecting one part of it.
/* global KEY_EVENTS, editorOf, focusedElement, isSecret, recall, seenText, squeeze, watchInput */
/* exported canEdit, selectPart, wholeText */

/** @param {number} id */
function wholeText(id) {
  const element = recall(id);
  if (isSecret(element)) throw new RangeError('it holds a secret, which is never read');
  if (element instanceof HTMLSelectElement) return Array.from(element.options, (option) => squeeze(option.label)).join('\n');
  const editor = editorOf(element);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return isField && !editor ? element.value : seenText(editor || element).trim();
}

/** @param {Element} field */
function textNodesOf(field) {
  const walker = document.createTreeWalker(field, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes;
}

/**
 * Returns a field's text, and where in it the part starts. An empty part is at the end.
 * @param {Element} field @param {string} part
 */
function placeOfPart(field, part) {
  if (editorOf(field)) throw new RangeError('it is a code editor, whose text can be replaced only as a whole, by typing');
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (isPlain && field.selectionStart === null) throw new RangeError('its value can be replaced only as a whole, by typing');
  const text = isPlain ? field.value : textNodesOf(field).map((node) => node.data).join('').replace(/\u00a0/g, ' ');
  const start = part ? text.indexOf(part) : text.length;
  if (start < 0) throw new RangeError(`it does not hold old_text${isPlain ? '' : ' within one paragraph'}`);
  if (part && text.includes(part, start + 1)) throw new RangeError('it holds old_text more than once; give more of the words around it');
  return { text, start };
}

/** @param {number} id @param {string} part */
function canEdit(id, part) {
  // Whether a secret holds a text must not be told. The action is refused when it is judged.
  if (!isSecret(recall(id))) placeOfPart(recall(id), part);
}

/**
 * Selects a part of the focused field, and watches the keys. It returns what a plain field must hold once the part is replaced.
 * @param {number} id @param {string} part @param {string} replacement
 */
function selectPart(id, part, replacement) {
  const field = recall(id);
  if (isSecret(field)) throw new RangeError('it holds a secret, which is never edited');
  if (focusedElement() !== field) throw new Error('it does not keep the focus');
  const { text, start } = placeOfPart(field, part);
  const end = start + part.length;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const lines = replacement.replace(/\r\n?/g, '\n');
    const edited = text.slice(0, start) + lines + text.slice(end);
    if (field.maxLength >= 0 && edited.length > field.maxLength) throw new RangeError(`it takes at most ${field.maxLength} characters`);
    if (field instanceof HTMLInputElement && lines.includes('\n')) throw new RangeError('it takes only one line');
    field.setSelectionRange(start, end);
    watchInput(KEY_EVENTS, () => focusedElement() === field);
    return edited;
  }
  const selection = /** @type {Selection} */ (getSelection());
  selection.selectAllChildren(field);
  selection.collapseToEnd();
  let passed = 0;
  for (const node of part ? textNodesOf(field) : []) {
    if (start >= passed && start < passed + node.length) selection.collapse(node, start - passed);
    if (end > passed && end <= passed + node.length) selection.extend(node, end - passed);
    passed += node.length;
  }
  watchInput(KEY_EVENTS, () => focusedElement() === field);
  return null;
}
