// The model's classes for fruit that have no label, to be corrected and accepted.

import { advice } from "./advice.js";
import { counted, make, singly, top } from "./elements.js";
import { colourOf, get, pile } from "./pile.js";
import { grid, label, undecided } from "./tiles.js";

function heading(name, remark) {
  const swatch = make("span.swatch");
  swatch.style.background = colourOf(name);
  return make("h2", {}, swatch, make("bdi", {}, name), make("small", {}, remark));
}

export default async function proposals(again) {
  const { fruit } = await get("proposals");
  if (!fruit.length) {
    const done = pile.fruit && !pile.unlabelled;
    const onward = make("a.button.primary", { href: done ? "#train" : "#groups" }, done ? "Go to Train" : "Go to Groups");
    const why = done ? "Every fruit has a label." : "Name a group or cut the stages first, and the model proposes the rest.";
    return { isEmpty: true, enter: () => onward.click(), parts: [top("Proposals", why, onward)] };
  }
  const button = make("button.primary", { id: "accept", onclick: singly(accept) });
  const rows = make("div");
  for (const { name } of pile.classes) {
    const its = fruit.filter((each) => each.proposed === name);
    if (its.length) rows.append(make("section", {}, heading(name, "proposed"), grid(its)));
  }

  async function accept() {
    if (button.disabled) return;
    button.disabled = true;
    const left = undecided(rows);
    if (!left.length || (await label(left, (tile) => tile.fruit.proposed))) await again();
    button.disabled = false;
  }

  function count() {
    const left = undecided(rows).length;
    button.textContent = left ? `Accept ${counted(left, "proposal")}` : "Next";
  }

  count();
  return {
    enter: accept,
    relabelled: count,
    parts: [
      top("Check the proposals", "The most doubtful come first in each class. Give any wrong one its class, then accept the rest.", button),
      advice({ onlyIfEnough: true }),
      rows,
    ],
  };
}
