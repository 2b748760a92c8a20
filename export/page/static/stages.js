// Fruit along their main change of colour, cut into stages with sliders.

import { toast } from "/static/page.js";
import { make, nameField, top } from "./elements.js";
import { get, pile } from "./pile.js";
import { label, tileOf, undecided } from "./tiles.js";

const USUAL = ["unripe", "turning", "ripe"];
const MOST = 9;

export default async function stages() {
  const { fruit, order } = await get("stages");
  const tiles = fruit.map(tileOf);
  const strip = make("div");
  const scale = make("div.scale", {}, strip);
  const rows = make("div");
  const sliders = () => [...scale.querySelectorAll("input")];
  const names = () => [...rows.querySelectorAll("input")].map((field) => field.value);

  function lay() {
    const cuts = [0, ...sliders().map((slider) => slider.valueAsNumber).sort((a, b) => a - b), tiles.length];
    rows.querySelectorAll(".tiles").forEach((row, stage) => row.replaceChildren(...tiles.slice(cuts[stage], cuts[stage + 1])));
    strip.style.background = `linear-gradient(to right, ${[...tiles, tiles.at(-1)].map((tile) => tile.fruit.colour)})`;
  }

  function cutInto(stages) {
    if (stages.length < 2 || stages.length > MOST) return toast(`There can be 2 to ${MOST} stages`);
    const slider = (_, cut) => {
      const made = make("input", { type: "range", max: tiles.length, oninput: lay, ariaLabel: `Cut ${cut + 1}` });
      return Object.assign(made, { value: Math.round(((cut + 1) * tiles.length) / stages.length) });
    };
    const row = (name, stage) => make("section", {}, make("p.naming", {}, nameField(`Name stage ${stage + 1}`, name)), make("div.tiles"));
    scale.replaceChildren(strip, ...stages.slice(1).map(slider));
    rows.replaceChildren(...stages.map(row));
    lay();
  }

  function reverse() {
    tiles.reverse();
    lay();
  }

  async function save() {
    const unnamed = [...rows.querySelectorAll("input")].find((field) => !field.value.trim());
    if (unnamed) return toast("Give each stage a name"), unnamed.focus();
    const left = undecided(rows);
    const stageOf = (tile) => tile.closest("section").querySelector("input").value;
    if (!left.length || (await label(left, stageOf, names()))) location.hash = "proposals";
  }

  if (!fruit.length) {
    return { isEmpty: true, parts: [top("Cut the stages", pile.fruit ? "Every fruit has a label." : "No fruit has been found yet.")] };
  }
  cutInto(order.length > 1 ? order : USUAL);
  rows.onkeydown = ({ key, target }) => key === "Enter" && target.matches("input") && save();
  return {
    enter: save,
    parts: [
      top(
        "Cut the stages",
        "Drag the sliders to where one stage ends, and name each. Give any odd fruit its own class first.",
        make("button", { onclick: () => cutInto([...names(), ""]) }, "More stages"),
        make("button", { onclick: () => cutInto(names().slice(0, -1)) }, "Fewer"),
        make("button", { onclick: reverse }, "Reverse"),
        make("button.primary", { onclick: save }, "Save the stages"),
      ),
      scale,
      rows,
    ],
    offered: names,
  };
}
