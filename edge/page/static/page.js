// What every screen shares: its words, calls to the station, and forms in dialogs.
// Text from the station only ever goes into textContent.

export const $ = (id) => document.getElementById(id);
const wording = JSON.parse($("wording").textContent);

export function t(key, values = {}) {
  const [table, phrase] = key.split(".");
  return wording[table][phrase].replace(/\{(\w+)\}/g, (_, blank) => values[blank]);
}

export const nameOf = (grade) => (typeof wording.names[grade] === "string" ? wording.names[grade] : grade);

/** Resolves to the station's answer, or fails with words for the operator. */
export async function call(method, address, body, patienceMs = 60000) {
  const isJson = body && !(body instanceof Blob);
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patienceMs);
  let response, text;
  try {
    response = await fetch(address, {
      method,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      body: isJson ? JSON.stringify(body) : body,
      signal: giveUp.signal,
    });
    text = await response.text();
  } catch {
    throw new Error(t("page.offline"));
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) location.assign("/");
  const answer = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { error: text };
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function say(element, words) {
  if (element.textContent !== (words || "")) element.textContent = words || "";
  element.hidden = !words;
}

let toastTimer;
export function toast(words) {
  say($("toast"), words);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say($("toast"), null), 4000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-show]")) $(target.dataset.show).showModal();
  if (target.matches("[data-dismiss]")) target.closest("dialog").close();
  if (target.matches("[data-print]")) print();
});

for (const form of document.querySelectorAll("form[data-method]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const address = form.getAttribute("action");
    const fields = Object.fromEntries(new FormData(form));
    if (address === "/api/lots") fields.utc_offset_min = -new Date().getTimezoneOffset();
    const button = form.querySelector(".primary");
    button.disabled = true;
    try {
      await call(form.dataset.method, address, fields);
      location.assign(form.dataset.then ?? location.pathname);
    } catch (error) {
      say(form.querySelector(".fault"), error.message);
      button.disabled = false;
    }
  });
}
