// Corrections wait here, on the phone, until the station has answered them. Any screen sends them on.

import { $, NoAnswer, call, kept, newKey, say, sleep, t } from "./page.js";

const AGAIN_MS = 1500;

const owed = kept(localStorage, "owed", []);
const refused = kept(localStorage, "refused", []);
let isSending = false;

export const owedChanges = owed.get;

export function amend(fruit, body) {
  owed.set([...owed.get(), { fruit, body, key: newKey() }]);
  send();
}

async function send() {
  if (isSending) return;
  isSending = true;
  const slow = setInterval(show, AGAIN_MS);
  while (owed.get().length) {
    const [{ fruit, body, key }] = owed.get();
    let grade = null;
    try {
      grade = await call("PATCH", `/api/fruit/${fruit}`, { body, key, patienceMs: 15000 });
    } catch (error) {
      if (error instanceof NoAnswer) {
        await sleep(AGAIN_MS);
        continue;
      }
      refused.set([...refused.get(), t("teach.refused", { fruit, reason: error.message })]);
    }
    owed.set(owed.get().filter((change) => change.key !== key));
    document.dispatchEvent(new CustomEvent("answered", { detail: { fruit, grade } }));
  }
  clearInterval(slow);
  isSending = false;
  show();
}

function show() {
  const [words, button] = $("unsaved").children;
  const count = owed.get().length;
  say(words, [...refused.get(), ...(count ? [t("teach.owed", { count })] : [])].join("\n"));
  button.hidden = !refused.get().length;
  $("unsaved").hidden = words.hidden;
}

if ($("unsaved")) {
  $("unsaved").lastElementChild.addEventListener("click", () => {
    refused.set([]);
    show();
  });
  send();
}
