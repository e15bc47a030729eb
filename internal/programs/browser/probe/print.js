// @ts-check
// The print dialog stops a page until a person closes it, so a task's page prints nothing.
/* global replace */

replace(window, 'print', () => {
  dispatchEvent(new Event('beforeprint'));
  dispatchEvent(new Event('afterprint'));
});
