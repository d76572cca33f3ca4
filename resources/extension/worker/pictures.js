// This module sends a note the pictures that it wants, as the browser has them.

import { ask } from "./host.js";

const LARGEST_BATCH = 15_000_000; // characters of base64
const LONGEST_DATA = 40_000_000; // A batch with more base64 from one picture could be over the host's limit.

/** Read and send the pictures at these addresses. Return the number that were read, and tell it to `onProgress`. */
export async function sendPictures(note, addresses, reader, onProgress) {
  const refused = [];
  let pictures = {};
  let size = 0;
  let count = 0;
  for await (const { address, data, isRefused } of untilUnreadable(reader.read(addresses))) {
    if (isRefused) {
      refused.push(address);
    } else if (data.length <= LONGEST_DATA) {
      if (size > 0 && size + data.length > LARGEST_BATCH) {
        await ask("add_pictures", { note, pictures });
        pictures = {};
        size = 0;
      }
      pictures[address] = data;
      size += data.length;
    }
    count += 1;
    onProgress(count);
  }
  await ask("add_pictures", { note, pictures, refused, is_last: true });
  return count;
}

/** Return one picture as base64, or "" if the browser cannot read it. */
export async function readPicture(address, reader) {
  for await (const { data } of untilUnreadable(reader.read([address]))) return data ?? "";
  return "";
}

async function* untilUnreadable(pictures) {
  try {
    yield* pictures;
  } catch {
    // The tab has been closed or has moved on. kbtray itself downloads the pictures that are left.
  }
}
