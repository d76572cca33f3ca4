// This module gives the extension's texts in the browser's language. They are in _locales.

/** Return the text of this name, with the values in place of $1, $2 and so on. */
export function tr(name, ...values) {
  return chrome.i18n.getMessage(name, values.map(String));
}
