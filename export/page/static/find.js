// Where the fruit are: taps add and remove outlines, and teach the large models to find the rest.

import { say } from "/static/page.js";
import { counted, make, singly } from "./elements.js";
import { picturePane } from "./picture.js";
import { act, complain, get, pile } from "./pile.js";

function explanation(picture) {
  if (pile.queue) return "Tap a wrong box to remove it. Tap a missed fruit, or drag a box round it. To change a class, choose it below and tap the box.";
  if (picture.plain || picture.searched) return "Tap a wrong outline to remove it. Tap a missed fruit to add it, or drag a box round it.";
  if (picture.taps_wanted) return `Tap ${counted(picture.taps_wanted, "more fruit", "more fruit")}, as unlike each other as you can find, in any of the pictures.`;
  return "Tap any other kinds of fruit that there are, then have the rest found. That takes a few seconds a picture.";
}

export default async function find(_, wanted) {
  let picture = await get(wanted ? `pictures/${wanted}` : "pictures");
  let brush = null; // the class that a tap gives
  let asked = 0;

  const problem = make("p.fault", { hidden: true });
  const { pane, show, key } = picturePane({
    tappedOutline: ({ id }) =>
      after(brush ? act("labels", { labels: { [id]: brush } }) : act(`pictures/${picture.id}/outlines/${id}`, undefined, "DELETE")),
    tappedPlace: (at, to) => after(act(`pictures/${picture.id}/outlines`, { at, to, label: brush })),
    failed: () => get(`pictures/${picture.id}.jpg`).catch((error) => say(problem, error.message)),
  });
  const [words, title] = [make("p"), make("p.note")];
  const slider = make("input", { type: "range", ariaLabel: "Picture", oninput: () => load(`pictures?place=${slider.value}`) });
  const turn = (step) => load(`pictures?place=${picture.place + step}`);
  const right = make("button", { onclick: singly(check) });
  const search = make("button", { onclick: () => after(act("search")) });
  const afresh = make("button.quiet", { onclick: () => after(act("taps")) }, "Most are wrong: start again with taps");
  const onward = make("a.button.primary", { href: "#groups" });

  async function load(address) {
    const mine = ++asked;
    const loaded = await get(address).catch(complain);
    if (!loaded || mine !== asked) return;
    if (loaded.id !== picture.id) say(problem, null);
    picture = loaded;
    draw();
  }

  async function after(action) {
    await action;
    await load(`pictures/${picture.id}`);
  }

  async function check() {
    if (right.disabled) return;
    right.disabled = true;
    if (await act(`pictures/${picture.id}/check`)) await turn(1);
    right.disabled = false;
  }

  function draw() {
    show(picture);
    words.textContent = explanation(picture);
    title.replaceChildren(`${picture.place + 1} of ${pile.pictures}: `, make("bdi", {}, picture.name));
    Object.assign(slider, { max: pile.pictures - 1, value: picture.place });
    right.textContent = picture.checked ? "✓ Checked" : "This picture is right";
    right.classList.toggle("primary", pile.queue);
    search.textContent = picture.searched ? "Search again with these taps" : "Find the rest";
    search.classList.toggle("primary", !picture.searched);
    Object.assign(search, { hidden: pile.queue || picture.plain, disabled: picture.taps_wanted > 0 });
    afresh.hidden = !picture.plain;
    onward.textContent = `Name the ${counted(pile.fruit, "fruit", "fruit")}`;
    onward.hidden = pile.queue || pile.searching || !(picture.plain || picture.searched);
  }

  let wasBusy = pile.searching || pile.reading;
  draw();
  const turning = (step, sign, ariaLabel) => make("button", { onclick: () => turn(step), ariaLabel }, sign);
  const controls = make("div.row", {}, turning(-1, "‹", "The picture before"), slider, turning(1, "›", "The next picture"));
  const aside = make("aside", {}, make("h1", {}, pile.queue ? "Check the queue" : "Find the fruit"), words, problem, controls, title, right, search, onward, afresh);
  return {
    parts: [make("div.finding", {}, pane, aside)],
    enter: check,
    brush: () => brush,
    choose: (name) => (brush = name === brush ? null : name),
    stepped: (answer) => load(`pictures/${answer.picture ?? picture.id}`),
    key: (event) => key(event) || (",.".includes(event.key) && turn(event.key === "," ? -1 : 1)),
    polled() {
      if (wasBusy) load(`pictures/${picture.id}`);
      wasBusy = pile.searching || pile.reading;
    },
  };
}
