// This module offers the optional permissions below a save, each with its reason.

import { ALL_SITES, isWebAddress, permissionFor, siteOf, TAB_ADDRESSES } from "../common/addresses.js";
import { tr } from "../common/words.js";
import { attempt, byId } from "./elements.js";

let shown;

export async function showOffers(state) {
  shown = state;
  const { url, note, highlight, takenBack } = state;
  const isSaved = Boolean(note) && !takenBack && isWebAddress(url);
  const wantsSite = isSaved && Boolean(highlight) && !(await chrome.permissions.contains(permissionFor(url)));
  const wantsTabs = isSaved && !highlight && !(await chrome.permissions.contains(TAB_ADDRESSES));
  // The user may wave this offer away for pictures, which kbtray can mostly download, but not for missing text.
  const isWorthAsking = state.lacksFrames || (state.lacksPictures && (!note || !hasRefused("other-sites")));
  const wantsAll = isWorthAsking && !takenBack && !(await chrome.permissions.contains(ALL_SITES));
  if (shown !== state) return;
  byId("allow-site").textContent = tr("allowSite", siteOf(url));
  byId("painting-offer").hidden = !wantsSite;
  byId("other-sites-offer").hidden = !wantsAll || wantsSite;
  byId("refuse-other-sites").hidden = state.lacksFrames || !note;
  byId("badge-offer").hidden = !wantsTabs || wantsAll || hasRefused("badge");
}

function hasRefused(offer) {
  return localStorage.getItem(`refused ${offer}`) !== null;
}

function refuse(offer) {
  localStorage.setItem(`refused ${offer}`, "yes");
  showOffers(shown);
}

async function request(permission) {
  await attempt(chrome.permissions.request(permission));
  await showOffers(shown);
}

byId("allow-site").onclick = () => request(permissionFor(shown.url));
byId("allow-sites").onclick = () => request(ALL_SITES);
byId("allow-tabs").onclick = () => request(TAB_ADDRESSES);
byId("allow-other-sites").onclick = () => request(ALL_SITES);
byId("refuse-other-sites").onclick = () => refuse("other-sites");
byId("refuse-tabs").onclick = () => refuse("badge");
