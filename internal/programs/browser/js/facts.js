// @ts-check
// The facts on which an action is judged.
/* global attributeOf, childrenOf, closestOf, contentName, drawnText, everyElement, isChecked, isControl, isMixed, isVisible, labelsFor, nameOf,
   recall, referencedBy, roleOf, squeeze */
/* exported essenceOf, factsOf, fieldKindOf, formOf, isSecret, pageFacts, unchanged */

/** @typedef {{id: number, key: string, seal: string}} Sealed */

/** How much of an element's, a row's or a dialog's text is read, in UTF-16 units: twice api.MaxReadLabelLength. */
const MAX_TEXT = 4000;
const LABEL_ATTRIBUTES = ['aria-label', 'aria-description', 'title', 'alt', 'placeholder', 'aria-placeholder'];
/** @type {[string, RegExp][]} Tested against a field's type, autocomplete, name and id, as words. */
const FIELD_KINDS = [
  ['password', /\b(password|passwd|pwd|passphrase|passcode|passwort)\b/],
  ['one_time_code', /\b(one time code|otp|totp|mfa|2fa|verification code)\b/],
  ['payment', /\b(cc|card ?(number|num|no)|credit ?card|cvc|cvv|csc|iban|transaction (amount|currency))\b/],
  ['identity', /\b(email|tel|username|(given|family|additional) name|bday|street address|address line\d|postal code|ssn|passport)\b/],
];
/** @type {WeakSet<Element>} A "show password" button changes a field's type, but not what it holds. */
const passwordFields = new WeakSet();

function pageFacts() {
  const root = document.documentElement;
  return { url: location.href, title: document.title, charset: document.characterSet, lang: root ? attributeOf(root, 'lang') : '' };
}

/** @param {Element} element */
function fieldKindOf(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  if (input && input.type === 'file') return 'file';
  if (input && /^(button|submit|reset|image|checkbox|radio)$/.test(input.type)) return '';
  const multiline = element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
  if (!input && !multiline && !(element instanceof HTMLSelectElement)) return '';

  const hints = ['type', 'autocomplete', 'name', 'id'].map((attribute) => attributeOf(element, attribute)).join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[^A-Za-z0-9]+/g, ' ').toLowerCase();
  const [kind] = FIELD_KINDS.find(([, words]) => words.test(hints)) || [''];
  if (kind === 'password' || /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'))) {
    passwordFields.add(element);
  }
  if (passwordFields.has(element)) return 'password';
  if (kind || element instanceof HTMLSelectElement) return kind;
  if (multiline) return 'multiline';
  return roleOf(element) === 'searchbox' || closestOf(element, (e) => roleOf(e) === 'search') ? 'search' : 'text';
}

/** @param {Element} element */
function isSecret(element) {
  return /^(password|one_time_code|payment)$/.test(fieldKindOf(element));
}

/**
 * Returns every text that names the element, shown or not, its accessible name first.
 * @param {Element} element
 */
function labelSources(element) {
  const sources = [nameOf(element)];
  const describers = [...referencedBy(element, 'aria-labelledby'), ...referencedBy(element, 'aria-describedby'), ...labelsFor(element)];
  describers.forEach((describer) => sources.push(contentName(describer, element)));
  if (element instanceof HTMLInputElement && /^(button|submit|reset|image)$/.test(element.type)) sources.push(element.value);

  const holdsValue = element instanceof HTMLSelectElement || fieldKindOf(element) !== '';
  const parts = [element];
  if (!holdsValue && element !== document.body && element !== document.documentElement) {
    const text = drawnText(element, MAX_TEXT);
    sources.push(text);
    if (text.length < MAX_TEXT) {
      sources.push(contentName(element), element.textContent || '');
      parts.push(...Array.from(element.querySelectorAll('[aria-label], [title], [alt]')));
    }
  }
  return sources.concat(parts.flatMap((part) => LABEL_ATTRIBUTES.map((attribute) => attributeOf(part, attribute))));
}

/** @param {Element} element @returns {HTMLFormElement | null} */
function formOf(element) {
  const form = /** @type {HTMLInputElement} */ (element).form;
  return form instanceof HTMLFormElement ? form : null;
}

/** @param {Element} element */
function isSubmitter(element) {
  return (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
    /^(submit|image)$/.test(element.type) && element.form !== null;
}

/** @param {string} address */
function absolute(address) {
  try {
    return new URL(address, document.baseURI).href;
  } catch (invalid) {
    return address;
  }
}

/**
 * Returns all that an action on the element reaches: itself, the controls that
 * hold it, a label's control, and the button that Enter in a form presses.
 * @param {Element} element
 * @param {boolean} entersForm
 */
function reachedBy(element, entersForm) {
  const reached = [element];
  closestOf(element, (outer) => {
    if (outer !== element && isControl(outer) && !(outer instanceof HTMLLabelElement && outer.control === element)) reached.push(outer);
    if (outer instanceof HTMLLabelElement && outer.control && outer.control !== element) reached.push(outer.control);
    return false;
  });
  const button = entersForm && everyElement('button, input').find((e) => isSubmitter(e) && formOf(e) === formOf(element));
  return reached.concat(button || [], referencedBy(element, 'aria-activedescendant'));
}

/** @param {Element} element @param {string} key is the key that it is to receive, if any */
function factsOf(element, key) {
  const entersForm = key === 'Enter' && formOf(element) !== null &&
    (element instanceof HTMLSelectElement || (element instanceof HTMLInputElement && !/^(button|reset)$/.test(element.type)));
  const reached = reachedBy(element, entersForm);
  const submitter = reached.find(isSubmitter);
  const form = formOf(submitter || element);
  const link = reached.find((e) => /^(a|area)$/.test(e.localName) && e.hasAttribute('href'));
  const submits = entersForm || submitter !== undefined;
  let targetUrl = link ? absolute(attributeOf(link, 'href')) : '';
  if (submits && form) targetUrl = absolute((submitter && attributeOf(submitter, 'formaction')) || attributeOf(form, 'action') || location.href);

  const dialog = closestOf(element, (e) => /^(alert)?dialog$/.test(roleOf(e)) || attributeOf(e, 'aria-modal') === 'true');
  const role = roleOf(element);
  const facts = {
    role: role || 'generic',
    labels: Array.from(new Set(reached.flatMap(labelSources).map(squeeze))).filter(Boolean),
    fieldKind: reached.map(fieldKindOf).find(Boolean) || '',
    targetUrl,
    submits,
    download: link !== undefined && link.hasAttribute('download'),
    dialog: dialog ? squeeze(`${nameOf(dialog)} ${drawnText(dialog, MAX_TEXT)}`) : '',
    toggles: /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(role),
    checked: isChecked(element),
    mixed: isMixed(element),
  };
  // A list that redraws often keeps its buttons and changes the records beside them.
  const row = closestOf(element, (e) => /^(row|listitem)$/.test(roleOf(e)));
  const fields = submits && form ? Array.from(/** @type {HTMLInputElement[]} */ (Reflect.get(HTMLFormElement.prototype, 'elements', form))) : [];
  const seal = JSON.stringify([facts, location.href, isVisible(element), row && drawnText(row, MAX_TEXT),
    fields.map((field) => (isSecret(field) ? null : [field.name, field.value, field.checked]))]);
  const marked = closestOf(element, (e) => attributeOf(e, 'lang') !== '');
  const inList = closestOf(element, (e) => /^(option|listbox|menu|menuitem|listitem)$/.test(roleOf(e))) !== null;
  const opensMenu = /^(true|menu|listbox)$/.test(attributeOf(element, 'aria-haspopup'));
  return { ...facts, seal, inList, opensMenu, page: { ...pageFacts(), lang: marked ? attributeOf(marked, 'lang') : '' } };
}

/**
 * Returns the element if it is still what was read, and throws otherwise.
 * @param {Sealed} sealed
 */
function unchanged(sealed) {
  const element = recall(sealed.id);
  if (factsOf(element, sealed.key).seal !== sealed.seal) throw new Error('changed');
  return element;
}

/**
 * Returns an element's words, shown or not. All of them are judged, and the pointer may bring up those that were hidden.
 * @param {Element} element @param {number} limit stops the reading soon after that many characters
 * @returns {string}
 */
function heldText(element, limit) {
  let text = '';
  for (const child of childrenOf(element)) {
    if (text.length > limit) break;
    if (child instanceof Element) text += heldText(child, limit - text.length);
    else if (child instanceof Text) text += squeeze(child.data);
  }
  return text;
}

/**
 * Sums up what must hold until the very event. The pointer and the focus arrive
 * just before it, and pages rightly answer those with tooltips and row buttons.
 * @param {Element} element
 */
function essenceOf(element) {
  const { fieldKind, targetUrl, submits, download } = factsOf(element, '');
  const caption = fieldKind || element === document.body ? '' : [heldText(element, MAX_TEXT), attributeOf(element, 'value')];
  return JSON.stringify([fieldKind, targetUrl, submits, download, caption, attributeOf(element, 'aria-label')]);
}
