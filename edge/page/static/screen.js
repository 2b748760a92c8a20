// What every screen does: its dialogs and their forms, and sending any corrections that are still owed.

import "./outbox.js";
import { $, call, newKey, say } from "./page.js";

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-show]")) $(target.dataset.show).showModal();
  if (target.matches("[data-dismiss]")) target.closest("dialog").close();
  if (target.matches("[data-print]")) print();
});

for (const form of document.querySelectorAll("form[data-method]")) {
  const [address, fault] = [form.getAttribute("action"), form.querySelector(".fault")];
  let key = newKey();
  form.addEventListener("input", () => (key = newKey()));
  form.closest("dialog")?.addEventListener("close", () => {
    form.reset();
    say(fault, null);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // Only what was edited, or this phone would put back what another has changed since.
    const edited = [...form.elements].filter((field) => field.name && field.value !== field.defaultValue);
    const body = Object.fromEntries(edited.map((field) => [field.name, field.value]));
    if (address === "/api/lots") body.utc_offset_min = -new Date().getTimezoneOffset();
    const button = form.querySelector(".primary");
    button.disabled = true;
    try {
      await call(form.dataset.method, address, { body, key });
      if (form.dataset.then) location.assign(form.dataset.then);
      else location.reload();
    } catch (error) {
      say(fault, error.message);
      button.disabled = false;
    }
  });
}
