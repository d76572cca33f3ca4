// This is the extension's worker, which does all the saving.

import { PictureReader, readPage } from "../page/tab.js";
import { ask } from "./host.js";
import { sendPictures } from "./pictures.js";

chrome.commands.onCommand.addListener(async (command, tab) => {
  if (command !== "save-page") return;
  ask("prepare");
  const reader = new PictureReader(tab.id);
  const page = await readPage(tab.id);
  reader.holdDrawn();
  const { id } = await ask("save_page", page);
  const { note, pictures } = await ask("finish", { note: id });
  if (pictures.length > 0) await sendPictures(note.id, pictures, reader, () => {});
});
