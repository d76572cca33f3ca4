// Reads {html, url} lines, and answers each with the CPU seconds that one clipper takes to make it Markdown.
//   node rivals.mjs FOLDER_WITH_NODE_MODULES CLIPPER
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, name] = process.argv.slice(2);
const require = createRequire(resolve(folder, "any.js"));
// Neither DOM loads or runs anything by default. linkedom is the faster; Karakeep runs Readability on jsdom.
const { JSDOM, VirtualConsole } = require("jsdom");
const { parseHTML } = require("linkedom");
const { Readability } = require("@mozilla/readability");
const Turndown = require("turndown");
const { Defuddle } = await import(pathToFileURL(resolve(folder, "node_modules/defuddle/dist/node.js")));
globalThis.fetch = () => Promise.reject(new Error("saved pages only"));
console.log = console.error;

const readable = (document) => new Turndown().turndown(new Readability(document).parse()?.content ?? "");
const clippers = {
  defuddle: (html, url) => Defuddle(parseHTML(html).document, url || undefined, { markdown: true, useAsync: false }),
  "readability-linkedom": (html) => readable(parseHTML(html).document),
  "readability-jsdom": (html) => readable(new JSDOM(html, { virtualConsole: new VirtualConsole() }).window.document),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { html, url } = JSON.parse(line);
  const start = process.cpuUsage();
  await clippers[name](html, url);
  const { user, system } = process.cpuUsage(start);
  process.stdout.write(`${(user + system) / 1e6}\n`);
}
