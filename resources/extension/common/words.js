// This module gives the extension's texts in the browser's language. They are in _locales.

/** Return the text of this name, with the values in place of $1, $2 and so on. */
export function tr(name, ...values) {
  return chrome.i18n.getMessage(name, values.map(String));
}

/** Return the day of a Unix time, in the language of the texts. */
export function dayOf(seconds) {
  return new Date(seconds * 1000).toLocaleDateString(tr("language"), { dateStyle: "medium" });
}
