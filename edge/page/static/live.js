import { $, call, nameOf, say, t, toast } from "./page.js";

const STATUS_EVERY_MS = 700;
const PICTURE_EVERY_MS = 170;
const PATIENCE_MS = 8000;
const UPLOAD_PX = 1600;

const facts = JSON.parse($("facts").textContent);
const colourOf = (grade) => facts.colours[grade] ?? "#dcdcdc";
const countsAs = (fruit) => fruit.correction ?? fruit.doubt ?? fruit.label;
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
const caption = (fruit) =>
  fruit.value == null || fruit.doubt ? nameOf(countsAs(fruit)) : String(Number(fruit.value.toPrecision(4)));

async function repeat(step, everyMs) {
  for (;;) {
    if (!document.hidden) await step();
    await new Promise((resume) => setTimeout(resume, everyMs));
  }
}

// The figures

async function refresh() {
  try {
    showStatus(await call("GET", "/api/status", null, PATIENCE_MS));
    document.body.classList.remove("stale");
  } catch (error) {
    say($("fault"), error.message);
    document.body.classList.add("stale");
  }
}

function showStatus(status) {
  // Another phone has started or closed a lot. A form that is being filled in is left alone.
  if ((status.lot?.id ?? null) !== facts.lot && !document.querySelector("dialog[open]")) location.reload();
  say($("fault"), status.fault);
  $("clock").hidden = status.clock_set;
  if ($("speed")) {
    const missed = status.ungraded.missed + status.late;
    $("fruit").textContent = status.fruit;
    $("speed").textContent = status.speed_mm_s ?? "–";
    $("missed").textContent = missed;
    $("missed").parentElement.classList.toggle("warning", missed > 0);
  }
  say($("late"), status.late && t("live.late", { count: status.late }));
  if ($("sample") && status.lot?.least_sample) showSample(sum(status.classes), status.lot.least_sample);
  showCounts(status);
  if ($("result")) showResult(status.last_press);
}

function showSample(count, least) {
  const [bar, words] = $("sample").children;
  Object.assign(bar, { max: least, value: count });
  words.textContent = t(count < least ? "live.sampled" : "live.enough", { count, least });
  $("sample").hidden = false;
}

function showCounts({ classes, ungraded, fruit }) {
  // An object would put classes named by numbers first, so the model's order comes separately.
  const names = new Set([...facts.classes, ...Object.keys(classes)]);
  const rows = [
    ...[...names].map((name) => [name, classes[name] ?? 0, false]),
    ...Object.entries(ungraded).filter(([name, count]) => count || name !== "missed").map((row) => [...row, true]),
  ];
  const list = $("counts");
  while (list.children.length < rows.length) list.append($("count").content.cloneNode(true));
  while (list.children.length > rows.length) list.lastElementChild.remove();
  rows.forEach(([name, count, doubt], index) => {
    const [bar, label, number, share] = list.children[index].children;
    const percent = fruit ? (100 * count) / fruit : 0;
    list.children[index].classList.toggle("doubt", doubt);
    Object.assign(bar.style, { width: `${percent}%`, background: doubt ? "#cfcfcf" : colourOf(name) });
    label.textContent = nameOf(name);
    number.textContent = count;
    share.textContent = `${Math.round(percent)}%`;
  });
}

// The picture

let pictureId = null;

async function refreshPicture() {
  try {
    const { id, image, boxes } = await call("GET", `/api/picture?have=${pictureId}`, null, PATIENCE_MS);
    if (image) draw(await decoded(image), boxes);
    pictureId = id;
  } catch {
    pictureId = null; // `refresh` says why
  }
  $("picture").hidden = pictureId === null;
  $("no-picture").hidden = pictureId !== null;
}

async function decoded(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  return image;
}

function draw(image, boxes) {
  const canvas = Object.assign($("picture"), { hidden: false });
  $("no-picture").hidden = true;
  const width = 900;
  const height = Math.round((width * image.height) / image.width);
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  // One pixel of the screen, so that labels are one size however the picture is scaled.
  const px = Math.max(width / (canvas.clientWidth || 360), height / (canvas.clientHeight || Infinity));
  pen.drawImage(image, 0, 0, width, height);
  Object.assign(pen, { font: `bold ${15 * px}px system-ui, sans-serif`, textBaseline: "middle", direction: "ltr" });
  for (const fruit of boxes) {
    const [left, top, right, bottom] = fruit.box.map((edge, index) => edge * (index % 2 ? height : width));
    const colour = fruit.label === null ? "#fff" : colourOf(countsAs(fruit));
    for (const [strokeStyle, lineWidth] of [["#000", 4.5 * px], [colour, 2.5 * px]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left, top, right - left, bottom - top);
    }
    if (fruit.label === null) continue;
    const [tagWidth, tagHeight] = [pen.measureText(caption(fruit)).width + 8 * px, 21 * px];
    const [x, y] = [Math.max(0, Math.min(left - 2 * px, width - tagWidth)), Math.max(0, top - tagHeight)];
    Object.assign(pen, { fillStyle: colour }).fillRect(x, y, tagWidth, tagHeight);
    Object.assign(pen, { fillStyle: "#000" }).fillText(caption(fruit), x + 4 * px, y + tagHeight / 2);
  }
}

// In the hand

let notice = null; // stands in for the last grade until there is a newer one
let shownId;

function showResult(fruits) {
  const id = fruits[0]?.id;
  if (id !== shownId && !notice?.busy) notice = null;
  shownId = id;
  $("undo").disabled = !fruits.length || Boolean(notice);
  const grades = fruits.map(caption);
  const single = !notice && fruits.length === 1 ? fruits[0] : null;
  const tallied = [...new Set(grades)].map((grade) => `${grades.filter((g) => g === grade).length}\u00a0×\u00a0${grade}`);
  const [headline, detail] = $("result").children;
  headline.textContent = notice?.words ?? (single ? grades[0] : tallied.join(", ") || t("live.ready"));
  detail.textContent = single ? describe(single) : "";
  $("result").classList.toggle("several", !single);
  $("result").style.background = single && !single.doubt ? colourOf(countsAs(single)) : "";
  $("result").classList.toggle("doubt", Boolean(single?.doubt));
}

function describe(fruit) {
  if (fruit.correction || fruit.doubt === "unknown") return "";
  if (fruit.advice) return fruit.advice;
  if (fruit.value != null) return nameOf(fruit.label);
  if (fruit.doubt) return t("live.best_guess", { label: nameOf(fruit.label) });
  return t("live.confidence", { percent: Math.floor(100 * fruit.confidence) });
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

async function grade(file) {
  if (notice?.busy) return;
  notice = { words: t("live.grading"), busy: true };
  showResult([]);
  let words;
  try {
    const { fruits } = await call("POST", "/api/grade", file && (await shrunk(file)));
    words = fruits.length ? null : t("live.nothing_found");
    navigator.vibrate?.(60);
  } catch (error) {
    words = error.message;
  }
  await refresh();
  notice = words && { words };
  await refresh();
}

function onClick(id, action) {
  $(id)?.addEventListener("click", () => Promise.resolve(action()).catch((error) => toast(error.message)));
}

onClick("grade", () => grade());
onClick("take-photo", () => $("photo").click());
$("photo")?.addEventListener("change", async ({ target }) => {
  if (target.files.length) await grade(target.files[0]);
  target.value = "";
});
onClick("undo", async () => {
  $("undo").disabled = true;
  const { fruits } = await call("POST", "/api/undo");
  toast(t("live.undone", { grades: fruits.map(caption).join(", ") }));
  await refresh();
});
onClick("set-clock", () => call("POST", "/api/time", { unix_seconds: Date.now() / 1000 }).then(refresh));

repeat(refresh, STATUS_EVERY_MS);
repeat(refreshPicture, PICTURE_EVERY_MS);
