// @ts-check
// Sends forms in the background. A page shows a change only once it has read it back from the server.
import { confirmed, showChosen, showDialog, toast } from "./controls.js";
import { sweepCards } from "./inbox.js";
import { holdReload, refresh } from "./live.js";
import { steadily } from "./steady.js";
import { post, uploadFiles } from "./uploads.js";

/**
 * The server's answer to a form.
 * @typedef {object} Outcome
 * @property {string} [location] The page to go to.
 * @property {string} [notice]
 * @property {string} [result] HTML to show under the form.
 * @property {string} [secret] HTML to show once, in a dialog.
 * @property {string} [fileId] What an upload is called from now on.
 * @property {string} [problem]
 * @property {string} [field] The field that the problem is about.
 */

const noticeKey = "ambit.notice";

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 * @returns {Promise<Outcome>}
 */
async function send(form, button) {
  const body = new URLSearchParams();
  new FormData(form).forEach((value, name) => body.append(name, value instanceof File ? value.name : value));
  if (button.name) body.append(button.name, button.value);
  try {
    const refusal = await uploadFiles(form, body);
    if (refusal) return refusal;
    const response = await post(button.getAttribute("formaction") || form.action, form, body);
    /** @type {Outcome} */
    const outcome = await response.json();
    if (response.ok || outcome.problem) return outcome;
  } catch (error) {
    // No answer, or a proxy's: whether the change was stored is not known.
  }
  const notices = document.getElementById("toast");
  return { problem: (notices && notices.dataset.lost) || "" };
}

/**
 * @param {HTMLFormElement} form
 * @param {string} selector
 * @param {string} html Rendered and escaped by the server.
 */
function fill(form, selector, html) {
  const slot = form.querySelector(selector);
  if (!slot) return;
  slot.innerHTML = html;
  if (html) slot.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} problem
 * @param {string} [fieldName]
 */
function showProblem(form, problem, fieldName) {
  const slot = form.querySelector(".problem");
  if (!slot) return toast(problem, true);
  slot.textContent = problem;
  const field = form.elements.namedItem(fieldName || "");
  if (field instanceof HTMLElement) {
    field.setAttribute("aria-invalid", "true");
    field.focus();
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Outcome} outcome
 */
async function settle(form, outcome) {
  if (outcome.problem) {
    showProblem(form, outcome.problem, outcome.field);
    return refresh();
  }
  if (outcome.result) return steadily(() => fill(form, "[data-result]", outcome.result || ""));
  if (outcome.location) {
    sessionStorage.setItem(noticeKey, outcome.notice || "");
    return location.assign(outcome.location);
  }
  const dialog = form.closest("dialog");
  if (dialog) dialog.close();
  if (outcome.secret) showSecret(outcome.secret);
  await refresh();
  form.reset();
  showChosen(form);
  fill(form, "[data-result]", "");
  toast(outcome.notice || "", false);
  if (form.closest("#cards")) sweepCards();
}

/** @param {string} html */
function showSecret(html) {
  const dialog = document.getElementById("secret");
  if (!(dialog instanceof HTMLDialogElement)) return;
  dialog.innerHTML = html;
  dialog.addEventListener("close", () => dialog.replaceChildren(), { once: true });
  showDialog(dialog);
}

/** @param {SubmitEvent} event */
async function submit(event) {
  const { target: form, submitter: button } = event;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  event.preventDefault();
  if (!(button instanceof HTMLButtonElement) || button.hasAttribute("aria-disabled") || form.hasAttribute("aria-busy")) return;
  if (button.dataset.confirm && !(await confirmed(button.dataset.confirm, button.textContent || ""))) return;
  form.setAttribute("aria-busy", "true");
  form.querySelectorAll("[aria-invalid]").forEach(field => field.removeAttribute("aria-invalid"));
  fill(form, ".problem", "");
  toast("", false);
  holdReload(true);
  const outcome = await send(form, button);
  holdReload(Boolean(outcome.location));
  await settle(form, outcome);
  form.removeAttribute("aria-busy");
}

export function startForms() {
  document.addEventListener("submit", submit);
  // A preview describes the form as it was, so it goes, with its Apply button, when the form changes.
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof Element && target.closest("form");
    if (form) fill(form, "[data-result]", "");
  });
  toast(sessionStorage.getItem(noticeKey) || "", false);
  sessionStorage.removeItem(noticeKey);
}
