// All that a person has labelled, after the labels that look mistaken.

import { counted, form, make, nameField, singly, top } from "./elements.js";
import { act, complain, get, pile } from "./pile.js";
import { LEFT_OUT, grid, label, tileOf, tilesIn } from "./tiles.js";

function doubted(fruit, again) {
  const tiles = grid(fruit);
  for (const tile of tiles.children) {
    tile.querySelector("small")?.remove();
    tile.lastChild.before(make("small", {}, `${tile.fruit.proposed}?`));
  }
  async function confirm() {
    const labelled = tilesIn(tiles).filter((tile) => tile.fruit.label);
    if (!labelled.length || (await label(labelled, (tile) => tile.fruit.label))) again();
  }
  const button = make("button", { onclick: singly(confirm) }, "These are right");
  const title = make("h2", {}, "These look mistaken", make("small", {}, "The other labels suggest the class at the top."), button);
  return make("section", { id: "mistaken" }, title, tiles);
}

function named({ name, fruit, last }, again) {
  const tiles = grid(fruit);
  const field = nameField("Name of the class", name);
  const rename = async () => field.value !== name && (await act("rename", { old: name, new: field.value })) && again();
  const count = pile.classes.find((each) => each.name === name)?.count ?? pile.left_out;
  const remark = make("small", {}, counted(count, "fruit", "fruit"));
  const title = name === LEFT_OUT ? make("h2", {}, "Left out", remark) : form(rename, field, make("button", {}, "Rename"), remark);
  const more = make("button.quiet", { hidden: !last }, "Show more");
  more.onclick = () =>
    get(`labels/more?${new URLSearchParams({ name, after: last })}`).then((next) => {
      tiles.append(...next.fruit.map(tileOf));
      last = next.last;
      more.hidden = !last;
    }, complain);
  return make("section", {}, title, tiles, more);
}

export default async function labels(again) {
  const { mistaken, classes } = await get("labels");
  const used = classes.filter((each) => each.fruit.length);
  const explanation = used.length ? "Select any to change them. A class that is renamed as another joins it." : "There are none yet.";
  return {
    parts: [top("Your labels", explanation), mistaken.length > 0 && doubted(mistaken, again), ...used.map((each) => named(each, again))],
  };
}
