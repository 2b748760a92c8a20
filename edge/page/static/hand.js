// Grading in the hand. Each phone follows its own presses, and learns their fate even if an answer is lost.

import { caption, colourOf, facts } from "./grades.js";
import { $, NoAnswer, call, kept, nameOf, newKey, sleep, t, toast } from "./page.js";
import { showShot } from "./picture.js";

const UPLOAD_PX = 1600;
const DOUBLE_TAP_MS = 500;
const AGAIN_MS = 1500;

// A press that has no grade to show: its key, the words in the grade's place, and the last shot before it.
const attempt = kept(sessionStorage, "attempt", null);
let lastPress = [];
let undone = [];
let isBusy = false;
let isChoosing = false; // the phone's own camera is up
let refresh;

export const attemptKey = () => attempt.get()?.key ?? "";
export const isMidPress = () => isBusy || isChoosing;

export function showHand(status, keyAsked) {
  lastPress = status.last_press;
  const tried = attempt.get();
  const isAnswered = tried && keyAsked === tried.key && status.graded;
  if (isAnswered) attempt.set(status.graded.length ? null : { ...tried, words: t("live.nothing_found") });
  if (tried && !isBusy && (lastPress[0]?.shot ?? 0) > tried.after) attempt.set(null);
  show();
}

function show() {
  const tried = attempt.get();
  const grades = lastPress.map(caption);
  const single = !tried && lastPress.length === 1 ? lastPress[0] : null;
  const tallied = [...new Set(grades)].map((grade) => `${grades.filter((g) => g === grade).length}\u00a0×\u00a0${grade}`);
  const [headline, detail] = $("result").children;
  headline.textContent = tried?.words ?? (single ? grades[0] : tallied.join(", ") || t("live.ready"));
  detail.textContent = single ? describe(single) : (tried?.why ?? "");
  const isDoubt = Boolean(single?.doubt && single.doubt !== "blemished" && !single.correction);
  $("result").className = [single ? "" : "several", isDoubt ? "doubt" : "", tried?.why ? "failed" : ""].join(" ");
  $("result").style.background = single && !isDoubt ? colourOf(single.counts_as) : "";
  showShot(tried ? 0 : (lastPress[0]?.shot ?? 0));
  for (const id of ["grade", "take-photo"]) if ($(id)) $(id).disabled = isBusy;
  $("undo").disabled = isBusy || !lastPress.length;
  Object.assign($("redo"), { disabled: isBusy, hidden: !undone.length });
}

function describe(fruit) {
  if (fruit.correction) return "";
  if (fruit.advice) return fruit.advice;
  if (fruit.doubt === "unknown") return t("teach.unlike");
  if (fruit.doubt === "blemished") {
    const words = fruit.blemish_outlines ? "teach.damage" : "teach.odd";
    return t(words, { label: nameOf(fruit.label), percent: Math.round(fruit.blemish_percent) });
  }
  if (fruit.value != null) return nameOf(fruit.label);
  if (fruit.doubt) return t("live.best_guess", { label: nameOf(fruit.label) });
  return t("live.confidence", { percent: Math.floor(100 * fruit.confidence) });
}

/** One action at a time, and never so brief that the second tap of a double one starts another. */
async function act(action) {
  if (isBusy) return;
  isBusy = true;
  show();
  const pause = sleep(DOUBLE_TAP_MS);
  await action().catch((error) => toast(error.message));
  await Promise.all([pause, refresh()]);
  isBusy = false;
  show();
}

/** A photo is sent until it arrives. The station's camera is not asked again, as the fruit may have gone. */
async function grade(file) {
  const [key, after] = [newKey(), lastPress[0]?.shot ?? 0];
  const tell = (words, why) => {
    if (attemptKey() === key) attempt.set({ key, after, words, why });
    show();
  };
  // This is what a screen that is reloaded meanwhile will say, until it hears otherwise.
  const giveUp = () => tell(t("live.not_graded"), t("live.no_answer"));
  attempt.set({ key, after });
  addEventListener("pagehide", giveUp);
  tell(t("live.grading"));
  undone = [];
  const body = file && (await shrunk(file));
  while (attemptKey() === key) {
    try {
      const { fruits } = await call("POST", `/api/grade?lot=${facts.lot ?? "none"}`, { body, key });
      if (!fruits.length) tell(t("live.nothing_found"));
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(60);
      break;
    } catch (error) {
      const willResend = error instanceof NoAnswer && file;
      tell(t(willResend ? "live.not_graded_yet" : "live.not_graded"), willResend ? t("live.resending") : error.message);
      if (!willResend) break;
      await sleep(AGAIN_MS);
    }
  }
  removeEventListener("pagehide", giveUp);
}

/** A phone's photo is far larger than a model needs, and slow to send. */
async function shrunk(file) {
  try {
    const image = await createImageBitmap(file);
    const scale = UPLOAD_PX / Math.max(image.width, image.height);
    if (scale >= 1) return file;
    const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
    pen.fillRect(0, 0, width, height);
    pen.drawImage(image, 0, 0, width, height);
    return await new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.93));
  } catch {
    return file; // the station reads more formats than a browser does
  }
}

/** It names its fruit, so that asking again can never reach another. */
async function setUndone(address, fruits) {
  const request = { body: { fruits: fruits.map((fruit) => fruit.id) }, key: newKey(), patienceMs: 8000 };
  for (;;) {
    try {
      return await call("POST", address, request);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      await sleep(AGAIN_MS);
    }
  }
}

async function undo() {
  const fruits = lastPress;
  await setUndone("/api/undo", fruits);
  undone.push(fruits);
  attempt.set(null);
  toast(t("live.undone", { grades: fruits.map(caption).join(", ") }));
}

async function redo() {
  await setUndone("/api/redo", undone.at(-1));
  undone.pop();
}

export function wireHand(refreshStatus) {
  refresh = refreshStatus;
  $("grade")?.addEventListener("click", () => act(grade));
  $("undo").addEventListener("click", () => act(undo));
  $("redo").addEventListener("click", () => act(redo));
  $("take-photo").addEventListener("click", () => {
    isChoosing = true;
    $("photo").click();
  });
  $("photo").addEventListener("cancel", () => (isChoosing = false));
  $("photo").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    while (isBusy) await sleep(DOUBLE_TAP_MS / 10); // unlike a second tap, a photo must not be dropped
    isChoosing = false;
    if (file) await act(() => grade(file));
    if (target.files[0] === file) target.value = "";
  });
  document.addEventListener("submit", () => attempt.set(null));
}
