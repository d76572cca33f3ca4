// This module finds the words that a search has matched in a title or a snippet.

/** Cut a text into `{text, isMatch}` pieces. */
export function splitAtWords(text, words) {
  const patterns = words
    .filter(Boolean)
    .sort((one, other) => other.length - one.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = patterns.length > 0 ? text.split(new RegExp(`(${patterns.join("|")})`, "i")) : [text];
  return pieces.map((piece, number) => ({ text: piece, isMatch: number % 2 === 1 }));
}
