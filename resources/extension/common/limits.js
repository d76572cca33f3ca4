// This module has the largest things that the host takes, in bytes.

export const MEGABYTE = 1_000_000;
export const LARGEST_PAGE = 24 * MEGABYTE; // as UTF-8
export const LARGEST_FILE = 44 * MEGABYTE; // As base64, this still fits in the host's largest request.
