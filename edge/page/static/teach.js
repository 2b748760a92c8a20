import { call, toast } from "./page.js";

const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

for (const card of document.querySelectorAll("[data-fruit]")) {
  const crop = card.querySelector(".crop");
  crop.addEventListener("click", () => crop.classList.toggle("enlarged"));

  const photo = crop.querySelector("img");
  photo.addEventListener("error", () => photo.remove());
  if (photo.complete && !photo.naturalWidth) photo.remove();

  const buttons = card.querySelectorAll("button");
  for (const button of buttons) {
    // A second tap takes the first one back.
    button.addEventListener("click", async () => {
      const change = button.value
        ? { correction: isPressed(button) ? null : button.value }
        : { undone: !isPressed(button) };
      try {
        const grade = await call("PATCH", `/api/fruit/${card.dataset.fruit}`, change);
        card.classList.toggle("undone", grade.undone);
        for (const each of buttons) {
          each.setAttribute("aria-pressed", each.value ? each.value === grade.correction : grade.undone);
        }
      } catch (error) {
        toast(error.message);
      }
    });
  }
}
