// This script reads the bytes of a picture or file, within limits of time and size. The worker imports it too.

if (!Object.hasOwn(globalThis, "kbtray")) globalThis.kbtray = {};

kbtray.bytes ??= (() => {
  const PATIENCE_MS = 20_000;
  const MOST_PIXELS = 25_000_000;

  /** Fetch an address, from the cache if it is there. Return `{status, type, blob}`, with no blob if it is too large. */
  async function download(address, mostBytes, options = {}, view = globalThis) {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
    try {
      const response = await view.fetch(address, { cache: "force-cache", signal: stop.signal, ...options });
      const answer = { status: response.status, type: response.headers.get("content-type") ?? "" };
      if (!response.ok || Number(response.headers.get("content-length")) > mostBytes) return answer;
      const reader = response.body.getReader();
      const chunks = [];
      for (let size = 0, next = await reader.read(); !next.done; next = await reader.read()) {
        size += next.value.byteLength;
        if (size > mostBytes) return answer;
        chunks.push(next.value);
      }
      return { ...answer, blob: new Blob(chunks, { type: answer.type.split(";")[0] }) };
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  function toDataAddress(blob) {
    return new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result);
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(blob);
    });
  }

  const base64In = (dataAddress) => dataAddress.slice(dataAddress.indexOf(",") + 1);
  const toBase64 = async (blob) => base64In(await toDataAddress(blob));

  /** Copy a picture or canvas to a new canvas, which is never put into the page. */
  function copyPixels(source, width, height) {
    const canvas = Document.prototype.createElementNS.call(document, "http://www.w3.org/1999/xhtml", "canvas");
    Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.imageSmoothingQuality = "high";
    context.drawImage(source, 0, 0, width, height);
    return context;
  }

  /** Return what a picture or canvas shows as a data: address, or "" if it is empty, huge or of another origin. */
  function snapshot(source) {
    const [width, height] = [source.naturalWidth ?? source.width, source.naturalHeight ?? source.height];
    if (!width || !height || width * height > MOST_PIXELS) return "";
    try {
      return copyPixels(source, width, height).canvas.toDataURL();
    } catch {
      return "";
    }
  }

  /** Tell whether a canvas can be read and is not blank, as most that use WebGL are once they have been shown. */
  function hasDrawing(canvas) {
    try {
      const { data } = copyPixels(canvas, 64, 64).getImageData(0, 0, 64, 64);
      for (let place = 0; place < data.length; place += 4) {
        const isPainted = data[place + 3] > 0 && data[place] + data[place + 1] + data[place + 2] > 0;
        if (isPainted || data[place + 3] !== data[3]) return true;
      }
      return false;
    } catch {
      return false;
    }
  }

  return { base64In, download, hasDrawing, snapshot, toBase64, toDataAddress };
})();
