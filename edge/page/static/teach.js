import "./screen.js";
import { amend, owedChanges } from "./outbox.js";
import { $, call, say, t } from "./page.js";

const cards = new Map();

/** This waits for the station, which may refuse the name, and which then gives every card a button for it. */
function askForClass(fruit, afterClosing) {
  const form = $("new-class").querySelector("form");
  const fault = form.querySelector(".fault");
  form.reset();
  say(fault, null);
  form.onsubmit = (event) => {
    event.preventDefault();
    const count = owedChanges().length; // an earlier tap that arrived later would undo this
    if (count) return say(fault, t("teach.owed", { count }));
    const body = { new_class: form.elements.class.value, after_closing: afterClosing };
    call("PATCH", `/api/fruit/${fruit}`, { body }).then(
      () => location.reload(),
      (error) => say(fault, error.message),
    );
  };
  $("new-class").showModal();
}

/** Every button says what the fruit is to be, so a second tap changes nothing. */
function wire(card) {
  const fruit = Number(card.dataset.fruit);
  const [leaveOut, takeBack, newClass] = card.querySelectorAll("button:not([value])");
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
    leaveOut.disabled = newClass.disabled = isLocked;
    takeBack.disabled = isLocked || !(correction || undone);
  }

  card.addEventListener("click", ({ target }) => {
    target.closest(".crop")?.classList.toggle("enlarged");
    if (!target.matches("button")) return;
    if (target === newClass) return askForClass(fruit, "closed" in card.dataset);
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
