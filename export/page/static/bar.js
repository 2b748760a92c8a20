// The classes along the bottom. They label the selected fruit, or on Find choose what a tap gives.

import { $ } from "/static/page.js";
import { coloured, make } from "./elements.js";
import { colourOf, pile } from "./pile.js";
import { LEFT_OUT, label, remove, select, selected, take, tilesIn } from "./tiles.js";

let screen = { withoutBar: true };
let shown;

/** Those in use, and any that the screen is about to make. */
function names() {
  const offered = [...(screen.offered?.() ?? []), screen.brush?.()].map((name) => name?.trim());
  return [...new Set([...offered.slice(0, -1), ...pile.classes.map((each) => each.name), offered.at(-1)])].filter(Boolean);
}

export function drawBar(on = screen) {
  screen = on;
  $("bar").hidden = Boolean(screen.withoutBar);
  $("verbs").hidden = Boolean(screen.brush);
  $("chosen").textContent = screen.brush ? (screen.brush() ? "A tap gives:" : "Classes:") : `${selected().length} selected`;
  const wanted = JSON.stringify([names(), names().map(colourOf), screen.brush?.()]);
  if (shown === wanted) return;
  shown = wanted;
  const button = (name, index) =>
    make(
      "button",
      { onclick: () => give(name), ariaPressed: screen.brush ? String(screen.brush() === name) : null },
      index < 9 && make("kbd", { ariaHidden: "true" }, index + 1),
      make("bdi", {}, name),
    );
  $("classes").replaceChildren(...names().map((name, index) => coloured(button(name, index), colourOf(name) ?? "#dcdcdc")));
  $("names").replaceChildren(...names().map((value) => make("option", { value })));
}

function give(name, byKey = false) {
  if (screen.choose) return screen.choose(name || null), drawBar();
  const tiles = take(byKey);
  if (tiles.length) label(tiles, () => name);
}

function giveNew(byKey = false) {
  const tiles = screen.choose ? [] : take(byKey);
  if (!screen.choose && !tiles.length) return;
  const dialog = Object.assign($("naming"), { returnValue: "" });
  const field = Object.assign(dialog.querySelector("input"), { value: "" });
  dialog.onclose = async () => {
    const isNamed = dialog.returnValue === "named";
    if (screen.choose) return isNamed && give(field.value.trim());
    if (!(isNamed && (await label(tiles, () => field.value)))) select(tiles, true);
  };
  dialog.showModal();
}

function notFruit(byKey = false) {
  const tiles = screen.choose ? [] : take(byKey);
  if (tiles.length) remove(tiles);
}

/** What a key does here, if anything. */
export function barKey(key) {
  if (screen.withoutBar) return null;
  if (/^[1-9]$/.test(key) && names()[key - 1]) return () => give(names()[key - 1], true);
  return {
    0: () => give(null, true),
    x: () => give(LEFT_OUT, true),
    n: () => giveNew(true),
    a: () => select(tilesIn(), true),
    escape: () => (screen.choose ? give(null) : select(tilesIn(), false)),
    delete: () => notFruit(true),
    backspace: () => notFruit(true),
  }[key];
}

$("new-class").onclick = () => giveNew();
$("select-all").onclick = () => select(tilesIn(), selected().length < tilesIn().length);
$("leave-out").onclick = () => give(LEFT_OUT);
$("not-fruit").onclick = () => notFruit();
for (const event of ["status", "selection", "input"]) document.addEventListener(event, () => drawBar());
