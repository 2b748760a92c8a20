// The frame around the screens: which one is shown, the status, undo, and the keyboard.
//
// A screen is a function that resolves to its `parts`, and to whichever of these it has a use for: `enter` and
// `key` for the keyboard, and `polled`, `relabelled` and `stepped` to hear of changes.

import { $, say, sleep, toast } from "/static/page.js";
import { barKey, drawBar } from "./bar.js";
import { counted, make } from "./elements.js";
import find from "./find.js";
import groups from "./groups.js";
import labels from "./labels.js";
import { act, complain, pile, refresh } from "./pile.js";
import proposals from "./proposals.js";
import stages from "./stages.js";
import { enlarge, move, relabel } from "./tiles.js";
import train from "./train.js";

const SCREENS = { find, groups, stages, proposals, labels, train };
const POLL_MS = 700;

let screen = null;
let opened = 0;
let fruitThen;

async function open() {
  const [name, detail] = location.hash.slice(1).split("/");
  if (!Object.hasOwn(SCREENS, name)) return location.replace(`#${pile.first_screen}`);
  const mine = ++opened;
  fruitThen = pile.fruit;
  const next = await SCREENS[name](open, detail).catch((error) => ({
    isEmpty: true,
    withoutBar: true,
    parts: [make("p.fault", {}, error.message)],
  }));
  if (mine !== opened) return;
  screen = next;
  $("screen").replaceChildren(...screen.parts.filter(Boolean));
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.activeElement.blur();
  scrollTo(0, 0);
  drawBar(screen);
}

function showStatus() {
  document.body.classList.toggle("queue", pile.queue);
  $("pile").textContent = pile.pile;
  $("tally").textContent = pile.queue
    ? `${pile.checked} of ${counted(pile.pictures, "photo")} checked`
    : `${(pile.fruit - pile.unlabelled).toLocaleString("en")} of ${counted(pile.fruit, "fruit", "fruit")} labelled`;
  for (const verb of ["undo", "redo"]) Object.assign($(verb), { disabled: !pile[verb], title: pile[verb] ?? "" });

  const { doing, done, total } = pile.step ?? {};
  $("step").hidden = !doing;
  say($("step").firstChild, total ? `${doing}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : doing);
  if (total) Object.assign($("step").lastChild, { max: total, value: done });
  else $("step").lastChild.removeAttribute("value");

  const notices = [...pile.notices, ...(pile.more_notices ? [`and ${pile.more_notices} more`] : [])];
  const list = $("notices").firstChild;
  $("notices").hidden = !notices.length;
  if (list.textContent !== notices.join("")) list.replaceChildren(...notices.map((words) => make("li", {}, words)));
}

async function step(verb) {
  const words = pile[verb];
  const answer = words && (await act(verb));
  if (!answer) return;
  toast(`${verb === "undo" ? "Undone" : "Redone"}: ${pile[verb === "undo" ? "redo" : "undo"]}`);
  if (screen.stepped) screen.stepped(answer);
  else if (!relabel(answer.labels)) open();
}

function leave(field) {
  field.blur();
  field.closest("section")?.querySelector(".tile")?.focus();
}

/** What a key does, if it is not meant for a field or a button. */
function meaningOf(event) {
  const [key, focus] = [event.key.toLowerCase(), document.activeElement];
  if (document.querySelector("dialog[open]") || !screen || event.altKey) return null;
  if (focus.matches("input:not([type=range])")) return key === "escape" && (() => leave(focus));
  if (key === "z" || key === "y") return () => step(key === "y" || event.shiftKey ? "redo" : "undo");
  if (event.ctrlKey || event.metaKey || (focus.matches("input") && key.startsWith("arrow"))) return null;
  if (key === "enter") return (focus.fruit || !focus.matches("a, button")) && (() => event.repeat || screen.enter?.());
  if (key === "?") return () => $("keys").showModal();
  if (key === "v" && focus.fruit) return () => enlarge(focus);
  const link = [...document.querySelectorAll("nav a")].find((each) => each.hash[1] === key && each.offsetParent);
  if (link) return () => link.click();
  if (screen.key?.(event)) return () => {};
  return key.startsWith("arrow") ? () => move(event.key) : barKey(key);
}

document.addEventListener("keydown", (event) => {
  const meaning = meaningOf(event);
  if (!meaning) return;
  event.preventDefault();
  meaning();
});
document.addEventListener("status", showStatus);
document.addEventListener("relabelled", () => screen.relabelled?.());
addEventListener("hashchange", open);
$("undo").onclick = () => step("undo");
$("redo").onclick = () => step("redo");
$("help").onclick = () => $("keys").showModal();
$("notices").lastChild.onclick = () => act("notices", undefined, "DELETE");

for (;;) {
  await refresh().catch(complain);
  if (pile.first_screen && (!opened || (screen?.isEmpty && pile.fruit !== fruitThen))) await open();
  screen?.polled?.();
  await sleep(screen ? POLL_MS : POLL_MS / 4);
}
