// What every screen shares: its words, and calls to the station.
// Text from the station only ever goes into textContent.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
const wording = JSON.parse($("wording").textContent);

export function t(key, values = {}) {
  const [table, phrase] = key.split(".");
  return wording[table][phrase].replace(/\{(\w+)\}/g, (_, blank) => values[blank]);
}

export const nameOf = (grade) => (typeof wording.names[grade] === "string" ? wording.names[grade] : grade);

/** Names one action, so that the station does it once however often it is sent. */
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");

/** A value that outlives the screen. Stations share an address on their hotspots, so each has its own. */
export function kept(storage, name, otherwise) {
  const place = `${name} ${$("records")?.dataset.identity}`;
  return {
    get: () => JSON.parse(storage.getItem(place)) ?? otherwise,
    set: (value) => storage.setItem(place, JSON.stringify(value)),
  };
}

localStorage.phone ??= newKey();

/** The station may or may not have acted, so the same key must be used to ask again. */
export class NoAnswer extends Error {}

/** Resolves to the station's answer, or fails with words for the operator. */
export async function call(method, address, { body, key, patienceMs = 45000 } = {}) {
  const isPhoto = body instanceof Blob;
  const headers = { "Ripeline-Phone": localStorage.phone };
  if (key) headers["Idempotency-Key"] = key;
  if (body) headers["Content-Type"] = isPhoto ? "application/octet-stream" : "application/json";
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patienceMs);
  let response, text;
  try {
    response = await fetch(address, {
      method,
      headers,
      body: isPhoto ? body : JSON.stringify(body),
      signal: giveUp.signal,
      keepalive: Boolean(key) && !isPhoto,
    });
    text = await response.text();
  } catch {
    throw new NoAnswer(t(navigator.onLine ? "page.offline" : "page.no_network"));
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) location.reload();
  const answer = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { error: text };
  if (response.ok) return answer;
  throw new (response.status === 401 || response.status >= 500 ? NoAnswer : Error)(answer.error);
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
