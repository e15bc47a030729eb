// @ts-check
// Sends a form's files ahead of it.

/**
 * A form that is sent again names the same ids, so that it is the same request.
 * @type {WeakMap<File, string>}
 */
const uploaded = new WeakMap();

/**
 * Uploads the file of each field that is marked data-upload, and puts its id into the form's body.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} body
 * @returns {Promise<{problem: string, field: string} | undefined>} why a file was refused
 */
export async function uploadFiles(form, body) {
  for (const field of Array.from(form.querySelectorAll("input"))) {
    if (!field.matches("[data-upload]:enabled")) continue;
    const file = field.files && field.files[0];
    body.delete(field.name);
    if (!file) continue;
    if (!uploaded.has(file)) {
      const headers = { "Content-Type": "application/octet-stream" };
      const response = await fetch(`/uploads?name=${encodeURIComponent(file.name)}`, { method: "POST", headers, body: file });
      const outcome = await response.json();
      if (!outcome.fileId) return { problem: outcome.problem, field: field.name };
      uploaded.set(file, outcome.fileId);
    }
    body.set(field.name, uploaded.get(file) || "");
    body.set(`name-of.${field.name}`, file.name);
  }
  return undefined;
}

/**
 * Posts a form's fields. If one is marked data-body, its file is the body, and the fields go into the address.
 * @param {string} address
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 */
export function post(address, form, fields) {
  const field = form.querySelector("[data-body]");
  const file = field instanceof HTMLInputElement && field.files && field.files[0];
  if (!file) return fetch(address, { method: "POST", body: fields });
  return fetch(`${address}?${fields}`, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file });
}
