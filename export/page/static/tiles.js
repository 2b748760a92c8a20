// Fruit as tiles: selecting them, moving among them, and giving them labels.

import { $, toast } from "/static/page.js";
import { coloured, make } from "./elements.js";
import { act, colourOf } from "./pile.js";

export const LEFT_OUT = "";
export const tilesIn = (area = $("screen")) => [...area.querySelectorAll(".tile")];
export const selected = () => tilesIn().filter((tile) => tile.ariaPressed === "true");
export const undecided = (area) => tilesIn(area).filter((tile) => tile.fruit.label === null);
export const grid = (fruit) => make("div.tiles", {}, ...fruit.map(tileOf));

let anchor; // where a selection with Shift begins

export function tileOf(fruit) {
  const tile = make(
    "button.tile",
    { fruit, title: fruit.name, ariaLabel: fruit.name, ariaPressed: "false", tabIndex: -1, type: "button" },
    make("img", { src: `/api/views/${fruit.id}.jpg`, alt: "", draggable: false }),
    fruit.views.length > 1 && make("small", {}, `${fruit.views.length} views`),
    make("span"),
  );
  tile.ondblclick = () => enlarge(tile);
  tile.onclick = ({ shiftKey }) => {
    const all = tilesIn();
    const ends = [all.indexOf(anchor), all.indexOf(tile)].sort((a, b) => a - b);
    if (shiftKey && ends[0] >= 0) select(all.slice(ends[0], ends[1] + 1), true);
    else select([tile], tile.ariaPressed !== "true");
    anchor = tile;
  };
  paint(tile);
  return tile;
}

export function paint(tile) {
  const { label } = tile.fruit;
  tile.classList.toggle("labelled", Boolean(label));
  tile.classList.toggle("left-out", label === LEFT_OUT);
  coloured(tile, colourOf(label)).lastChild.textContent = label === LEFT_OUT ? "left out" : label;
}

export function select(tiles, chosen) {
  for (const tile of tiles) tile.ariaPressed = String(chosen);
  document.dispatchEvent(new Event("selection"));
}

/** `labels` are by view. It says whether any of them is on the screen. */
export function relabel(labels) {
  const touched = tilesIn().filter((tile) => tile.fruit.id in labels);
  for (const tile of touched) tile.fruit.label = labels[tile.fruit.id];
  tilesIn().forEach(paint);
  document.dispatchEvent(new CustomEvent("relabelled", { detail: touched }));
  return touched.length > 0;
}

/** `labelOf` gives each tile's label. It resolves to whether they were saved. */
export async function label(tiles, labelOf, order) {
  const labels = Object.fromEntries(tiles.map((tile) => [tile.fruit.id, labelOf(tile)]));
  const answer = await act("labels", { labels, order });
  if (answer) relabel(answer.labels);
  return Boolean(answer);
}

/** The selected tiles, or for a key, the one with the focus. The focus then moves on. */
export function take(byKey) {
  const chosen = selected();
  if (!chosen.length && byKey && document.activeElement.fruit) {
    chosen.push(document.activeElement);
    move("ArrowRight");
  }
  if (!chosen.length) toast("First select some fruit");
  select(chosen, false);
  return chosen;
}

export async function remove(tiles) {
  if (!(await act("remove", { fruit: tiles.map((tile) => tile.fruit.id) }))) return;
  for (const tile of tiles) tile.remove();
  relabel({});
}

export function move(key) {
  const all = tilesIn();
  const from = document.activeElement;
  if (!from.fruit) return all[0]?.focus();
  const step = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  const ahead = step > 0 ? all.slice(all.indexOf(from) + 1) : all.slice(0, all.indexOf(from)).reverse();
  if (key === "ArrowLeft" || key === "ArrowRight") return ahead[0]?.focus();
  const line = ahead.find((tile) => tile.offsetTop !== from.offsetTop)?.offsetTop;
  const across = (tile) => Math.abs(tile.offsetLeft - from.offsetLeft);
  ahead.filter((tile) => tile.offsetTop === line).sort((a, b) => across(a) - across(b))[0]?.focus();
}

export function enlarge({ fruit }) {
  const dialog = $("enlarged");
  dialog.querySelector("bdi").textContent = fruit.name;
  dialog.querySelector(".views").replaceChildren(...fruit.views.map((id) => make("img", { src: `/api/views/${id}.jpg`, alt: "" })));
  Object.assign(dialog.querySelector("a"), { href: `#find/${fruit.picture}`, onclick: () => dialog.close() });
  dialog.showModal();
}
