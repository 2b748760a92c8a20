// Look-alikes, to be named a group at a time.

import { $ } from "/static/page.js";
import { form, make, nameField, top } from "./elements.js";
import { get, pile } from "./pile.js";
import { grid, label, tilesIn, undecided } from "./tiles.js";

function group(fruit) {
  const field = Object.assign(nameField("Name this group"), { required: true });
  const section = make("section", {}, form(name, field, make("button", {}, "Name it")), grid(fruit));

  async function name() {
    const left = undecided(section);
    if (!(await label(left.length ? left : tilesIn(section), () => field.value))) return;
    (section.nextElementSibling?.querySelector("input") ?? $("onward")).focus();
  }
  return section;
}

export default async function groups(again) {
  const { groups, whole } = await get("groups");
  return {
    isEmpty: !groups.length,
    enter: () => (document.activeElement.closest("section") ?? $("screen")).querySelector("input")?.focus(),
    parts: [
      top(
        "Name the groups",
        groups.length
          ? "Give any odd fruit its own class first, then name the rest of its group. Several groups may have one name."
          : pile.fruit
            ? "Every fruit has a label."
            : "No fruit has been found yet.",
        make("button", { onclick: again }, "Regroup the rest"),
        make("a.button.primary", { id: "onward", href: "#proposals" }, "Propose the rest"),
      ),
      whole &&
        make("p.note", {}, "Each photo is taken for one fruit. If yours show several, ", make("a", { href: "#find" }, "tap a few"), "."),
      ...groups.map(group),
    ],
  };
}
