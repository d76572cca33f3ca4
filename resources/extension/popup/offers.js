// This module offers the optional permissions below a save, each with its reason.

import { ALL_SITES, isWebAddress, permissionFor, siteOf, TAB_ADDRESSES } from "../common/addresses.js";
import { tr } from "../common/words.js";
import { attempt, byId } from "./elements.js";

const REFUSED_BADGE = "hasRefusedBadge";
let shown;

export async function showOffers(state) {
  shown = state;
  const { url, note, highlight, takenBack } = state;
  const isSaved = Boolean(note) && !takenBack && isWebAddress(url);
  const wantsSite = isSaved && Boolean(highlight) && !(await chrome.permissions.contains(permissionFor(url)));
  const wantsTabs = isSaved && !highlight && !(await chrome.permissions.contains(TAB_ADDRESSES));
  if (shown !== state) return;
  byId("allow-site").textContent = tr("allowSite", siteOf(url));
  byId("painting-offer").hidden = !wantsSite;
  byId("badge-offer").hidden = !wantsTabs || localStorage.getItem(REFUSED_BADGE) !== null;
}

async function request(permission) {
  await attempt(chrome.permissions.request(permission));
  await showOffers(shown);
}

byId("allow-site").onclick = () => request(permissionFor(shown.url));
byId("allow-sites").onclick = () => request(ALL_SITES);
byId("allow-tabs").onclick = () => request(TAB_ADDRESSES);
byId("refuse-tabs").onclick = () => {
  localStorage.setItem(REFUSED_BADGE, "yes");
  showOffers(shown);
};
