import "./screen.js";
import { amend, owedChanges } from "./outbox.js";
import { $ } from "./page.js";

const cards = new Map();

/** Every button says what the fruit is to be, so a second tap changes nothing. */
function wire(card) {
  const fruit = Number(card.dataset.fruit);
  const [leaveOut, takeBack] = card.querySelectorAll("button:not([value])");
  let saved = JSON.parse(card.dataset.saved);

  function show() {
    const owed = owedChanges().filter((change) => change.fruit === fruit);
    const { correction, undone } = owed.reduce((state, { body }) => ({ ...state, undone: false, ...body }), saved);
    const isLocked = "closed" in card.dataset && !$("unlock").checked;
    card.classList.toggle("undone", undone);
    card.classList.toggle("saving", owed.length > 0);
    for (const button of card.querySelectorAll("button[value]")) {
      button.setAttribute("aria-pressed", button.value === correction);
      button.disabled = isLocked;
    }
    leaveOut.setAttribute("aria-pressed", undone);
    leaveOut.disabled = isLocked;
    takeBack.disabled = isLocked || !(correction || undone);
  }

  card.addEventListener("click", ({ target }) => {
    target.closest(".crop")?.classList.toggle("enlarged");
    if (!target.matches("button")) return;
    const change = target === leaveOut ? { undone: true } : { correction: target.value || null };
    amend(fruit, { ...change, after_closing: "closed" in card.dataset });
    show();
  });

  const photo = card.querySelector("img");
  photo.addEventListener("error", () => photo.remove());
  if (photo.complete && !photo.naturalWidth) photo.remove();

  cards.set(fruit, (grade) => {
    saved = grade ?? saved;
    show();
  });
  show();
}

document.querySelectorAll("[data-fruit]").forEach(wire);
document.addEventListener("answered", ({ detail }) => cards.get(detail.fruit)?.(detail.grade));
$("unlock")?.addEventListener("change", () => cards.forEach((show) => show()));
