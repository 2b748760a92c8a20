import "./screen.js";
import { colourOf, facts } from "./grades.js";
import { attemptKey, isMidPress, showHand, wireHand } from "./hand.js";
import { $, call, nameOf, say, sleep, t, toast } from "./page.js";
import { refreshPicture } from "./picture.js";

const STATUS_EVERY_MS = 700;
const PICTURE_EVERY_MS = 170;
const PATIENCE_MS = 8000;

const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
let asked = 0;
let shown = 0;

async function repeat(step, everyMs) {
  for (;;) {
    if (!document.hidden) await step();
    await sleep(everyMs);
  }
}

async function refresh() {
  const [turn, key] = [++asked, attemptKey()];
  try {
    const status = await call("GET", `/api/status?key=${key}`, { patienceMs: PATIENCE_MS });
    if (turn < shown) return; // a later answer has overtaken it
    shown = turn;
    showStatus(status, key);
    document.body.classList.remove("stale");
  } catch (error) {
    say($("fault"), error.message);
    document.body.classList.add("stale");
  }
}

function showStatus(status, key) {
  const hasMovedOn =
    (status.lot?.id ?? null) !== facts.lot ||
    status.model !== facts.model ||
    status.notices.length !== document.querySelectorAll("#records form").length;
  // A form that is being filled in, or a photo on its way, would be lost.
  if (hasMovedOn && !document.querySelector("dialog[open]") && !isMidPress()) location.reload();
  say($("fault"), status.fault);
  $("clock").hidden = status.clock_set;
  if ($("speed")) {
    $("fruit").textContent = status.fruit;
    $("speed").textContent = status.speed_mm_s ?? "–";
    for (const [id, count] of Object.entries({ missed: status.ungraded.missed, late: status.late, held: status.held })) {
      $(id).textContent = count;
      $(id).parentElement.classList.toggle("warning", count > 0);
    }
  }
  if ($("sample") && status.lot?.least_sample) showSample(sum(status.classes), status.lot.least_sample);
  showCounts(status);
  if ($("result")) showHand(status, key);
}

function showSample(count, least) {
  const [bar, words] = $("sample").children;
  Object.assign(bar, { max: least, value: count });
  words.textContent = t(count < least ? "live.sampled" : "live.enough", { count, least });
  $("sample").hidden = false;
}

function showCounts({ grades, ungraded, fruit }) {
  const rows = grades.filter(([name, count]) => count || name !== "missed");
  const list = $("counts");
  while (list.children.length < rows.length) list.append($("count").content.cloneNode(true));
  while (list.children.length > rows.length) list.lastElementChild.remove();
  rows.forEach(([name, count], index) => {
    const [bar, label, number, share] = list.children[index].children;
    const [percent, isDoubt] = [fruit ? (100 * count) / fruit : 0, Object.hasOwn(ungraded, name)];
    list.children[index].classList.toggle("doubt", isDoubt);
    Object.assign(bar.style, { width: `${percent}%`, background: isDoubt ? "#cfcfcf" : colourOf(name) });
    label.textContent = nameOf(name);
    number.textContent = count;
    share.textContent = `${Math.round(percent)}%`;
  });
}

$("set-clock").addEventListener("click", () => {
  const body = { unix_seconds: Date.now() / 1000 };
  call("POST", "/api/time", { body }).then(refresh, (error) => toast(error.message));
});
if ($("result")) wireHand(refresh);
repeat(refresh, STATUS_EVERY_MS);
repeat(refreshPicture, PICTURE_EVERY_MS);
