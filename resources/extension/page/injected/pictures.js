// This script reads pictures as the page itself could: with its cookies and Referer, and under its CORS rules.

kbtray.pictures ??= (() => {
  const { bytes, frames, tree } = kbtray;

  const PLACEHOLDER = /^data:|(?:blank|spacer|loading|lazy|placeholder|default)[^/]*$/i;
  const LEAST_STAND_IN_SIDE = 100;
  const LONGEST_ADDRESS = 10_000;
  const pictures = new Map(); // by their number in the latest surveys
  const numbers = new WeakMap();

  const viewOf = (image) => tree.windowOf(tree.documentOf(image));

  /** Return every address that a picture's attributes may name, since any of them may be the one that the note uses. */
  function addressesOf(image) {
    const sources = image.parentElement?.closest("picture")?.querySelectorAll("source") ?? [];
    const values = [image, ...sources].flatMap((holder) =>
      holder.getAttributeNames().flatMap((name) => {
        const value = holder.getAttribute(name) ?? "";
        if (value.length > LONGEST_ADDRESS || !/[./]/.test(value) || ["alt", "style"].includes(name)) return [];
        return name.endsWith("srcset") ? value.split(/,\s+|\s+(?:[\d.]+[wx])?\s*,?/) : [value];
      }),
    );
    return values.map((value) => value && URL.parse(value, image.baseURI)?.href).filter(Boolean);
  }

  /** List the pictures of this frame and of those that it can read. A frame that its parent covers gives null. */
  function survey() {
    if (window !== window.parent && !frames.isForeign()) return null;
    const images = [];
    tree.visitElements(document, (element, tag) => tag === "img" && element.getAttributeNames && images.push(element));
    const uses = Map.groupBy(images, (image) => image.currentSrc);
    const found = images.map((image) => {
      if (!numbers.has(image)) numbers.set(image, pictures.size);
      pictures.set(numbers.get(image), new WeakRef(image));
      const drawn =
        image.complete && image.naturalWidth && !image.currentSrc.startsWith("data:") ? image.currentSrc : "";
      const isLarge = Math.max(image.naturalWidth, image.naturalHeight) >= LEAST_STAND_IN_SIDE;
      return {
        number: numbers.get(image),
        addresses: addressesOf(image),
        drawn,
        // A service worker can draw anything under any address, so its page has no proof of having loaded a picture.
        isLoadingProven: !hasServiceWorker(viewOf(image)),
        area: image.clientWidth * image.clientHeight,
        // What a lazily loaded picture shows in the meantime must not be saved in its place.
        canStandIn: isLarge && !PLACEHOLDER.test(drawn) && uses.get(image.currentSrc).length === 1,
      };
    });
    return { origin: location.origin, pictures: found };
  }

  function hasServiceWorker(view) {
    try {
      return Boolean(view.navigator.serviceWorker?.controller);
    } catch {
      return false; // A sandboxed frame may not even ask.
    }
  }

  /** Return `{data}` in base64, `{isRefused: true}` or null. `number` names the picture that has this address. */
  async function read(address, number, mostBytes) {
    const image = pictures.get(number)?.deref();
    const view = (image && viewOf(image)) ?? window;
    const options = {
      referrerPolicy: image?.referrerPolicy ?? "",
      headers: { Accept: "image/webp,image/*,*/*;q=0.8" },
    };
    const download = (credentials) => bytes.download(address, mostBytes, { ...options, credentials }, view);
    let answer = await download("include").catch(() => null);
    const isFinal = Boolean(answer);
    // A server that lets every site read its pictures does so only for requests without cookies.
    if (!answer && URL.parse(address)?.origin !== view.origin) answer = await download("omit").catch(() => null);
    const isPage = answer?.type.startsWith("text/html");
    if (answer?.blob?.size && !(isPage && (await startsWithTag(answer.blob)))) {
      return { data: await bytes.toBase64(answer.blob) };
    }
    const isRefused = isFinal && ([401, 403, 404, 410].includes(answer.status) || (isPage && Boolean(answer.blob)));
    return isRefused ? { isRefused } : null;
  }

  const startsWithTag = async (blob) => /^\s*</.test(await blob.slice(0, 200).text());

  /** Return `{data}` with the pixels that a picture shows, or null. */
  function readPixels(number) {
    const image = pictures.get(number)?.deref();
    const address = image && bytes.snapshot(image);
    return address ? { data: bytes.base64In(address) } : null;
  }

  return { read, readPixels, survey };
})();
