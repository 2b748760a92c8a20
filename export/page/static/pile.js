// The pile as the server last described it, and the way to change it.

import { $, NoAnswer, call, say, toast } from "/static/page.js";

const FIRST_TAP_MS = 600000; // it may have to fetch the large models

export const pile = { classes: [] };
export const colourOf = (name) => pile.classes.find((each) => each.name === name)?.colour;
export const get = (address) => call("GET", `/api/${address}`);

function update(status) {
  if (pile.identity && pile.identity !== status.identity) location.reload();
  Object.assign(pile, status);
  say($("fault"), null);
  document.dispatchEvent(new Event("status"));
}

export function complain(error) {
  const words = error.message[0].toUpperCase() + error.message.slice(1);
  if (error instanceof NoAnswer) say($("fault"), words);
  else toast(words);
}

let queue = Promise.resolve();
let asked = 0;

/** Actions reach the server in the order in which they were made. One that is refused resolves to null. */
export function act(address, body, method = "POST") {
  asked += 1;
  queue = queue.then(async () => {
    try {
      const answer = await call(method, `/api/${address}`, { body, patienceMs: FIRST_TAP_MS });
      asked += 1;
      update(answer);
      return answer;
    } catch (error) {
      complain(error);
      return null;
    }
  });
  return queue;
}

/** An answer that an action has overtaken is dropped. */
export async function refresh() {
  const before = asked;
  const status = await get("status");
  if (before === asked) update(status);
}
