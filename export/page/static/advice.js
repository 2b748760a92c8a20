// Whether more labels are worth making, and whether some look mistaken.

import { counted, make } from "./elements.js";
import { complain, get, pile } from "./pile.js";

function verdict({ gain, enough, finds }) {
  const points = counted(Math.round(1000 * gain) / 10, "point");
  if (enough) return "More labels have stopped helping: half of yours grade held-out fruit about as well as all of them.";
  if (pile.classes.length < 2) return finds ? "With one class, a model counts and sizes fruit, and a few labels do." : "A grader needs two classes or more.";
  if (gain === null) return "There are too few labels to tell how much more would help.";
  const source = pile.unlabelled ? "" : " Every fruit here has one, so add photos to the pile.";
  return `More labels still help: all of yours grade held-out fruit ${points} better than half of them.${source}`;
}

/** It fills itself in later, so that the screen need not wait. Its room is kept, so that nothing moves. */
export function advice({ onlyIfEnough = false } = {}) {
  const line = make("p.advice");
  get("advice").then((given) => {
    if (given.enough || !onlyIfEnough) line.append(make("b", {}, verdict(given)), " ");
    if (given.mistaken) line.append(make("a", { href: "#labels" }, `${counted(given.mistaken, "label looks", "labels look")} mistaken.`));
  }, complain);
  return line;
}
