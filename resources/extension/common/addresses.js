// This module answers questions about addresses, and about the sites that the extension may enter.

export const ALL_SITES = { origins: ["http://*/*", "https://*/*"] };
export const TAB_ADDRESSES = { permissions: ["tabs"] };

/** Tell whether this is an http or https address. A tab that the extension may not see has no address at all. */
export function isWebAddress(url) {
  return /^https?:\/\//i.test(url ?? "") && URL.canParse(url);
}

/** Tell whether two addresses differ at most in a place within the page. `#/inbox` and `#!inbox` name pages. */
export function isSamePage(url, other) {
  const place = /#(?![/!]).*/;
  return url?.replace(place, "") === other?.replace(place, "");
}

export function siteOf(url) {
  return isWebAddress(url) ? new URL(url).hostname.replace(/^www\./, "") : "";
}

/** Return the permission to enter the site of this address. */
export function permissionFor(url) {
  const { protocol, hostname } = new URL(url);
  return { origins: [`${protocol}//${hostname}/*`] };
}
