// The live picture, with its grades drawn on.

import { caption, colourOf } from "./grades.js";
import { $, call } from "./page.js";

const PATIENCE_MS = 8000;

let pictureId = null;
let shot = 0; // the press whose grade is on the screen

/** The picture of any other press goes at once. */
export function showShot(wanted) {
  if (wanted !== shot && pictureId?.startsWith("shot")) show(null);
  shot = wanted;
}

export async function refreshPicture() {
  const asked = shot;
  try {
    const address = `/api/picture?have=${pictureId}&shot=${asked}`;
    const { id, image, boxes } = await call("GET", address, { patienceMs: PATIENCE_MS });
    const bitmap = image && (await decoded(image));
    if (asked !== shot) return;
    show(id);
    if (bitmap) draw(bitmap, boxes);
  } catch {
    show(null); // the status says why
  }
}

function show(id) {
  pictureId = id;
  $("picture").hidden = id === null;
  $("no-picture").hidden = id !== null;
}

async function decoded(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  return image;
}

function draw(image, boxes) {
  const canvas = $("picture");
  const width = 900;
  const height = Math.round((width * image.height) / image.width);
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  // One pixel of the screen, so that labels are one size however the picture is scaled.
  const px = Math.max(width / (canvas.clientWidth || 360), height / (canvas.clientHeight || Infinity));
  pen.drawImage(image, 0, 0, width, height);
  Object.assign(pen, { font: `bold ${15 * px}px system-ui, sans-serif`, textBaseline: "middle", direction: "ltr" });
  const edgesOf = (fruit) => fruit.box.map((edge, index) => edge * (index % 2 ? height : width));
  for (const fruit of boxes) {
    const [left, top, right, bottom] = edgesOf(fruit);
    const colour = fruit.label === null ? "#fff" : colourOf(fruit.counts_as);
    for (const [strokeStyle, lineWidth] of [["#000", 4.5 * px], [colour, 2.5 * px]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left, top, right - left, bottom - top);
    }
    for (const outline of fruit.blemish_outlines) {
      Object.assign(pen, { strokeStyle: "#ff3cff", lineWidth: 2 * px, lineJoin: "round" }).beginPath();
      for (const [x, y] of outline) pen.lineTo(left + x * (right - left), top + y * (bottom - top));
      pen.closePath();
      pen.stroke();
    }
  }
  const tags = [];
  for (const fruit of boxes.filter((each) => each.label !== null)) {
    const size = [pen.measureText(caption(fruit)).width + 8 * px, 21 * px];
    const tag = placeTag(edgesOf(fruit), size, [width, height], tags);
    if (!tag) continue; // its box still has its colour
    tags.push(tag);
    Object.assign(pen, { fillStyle: colourOf(fruit.counts_as) }).fillRect(...tag);
    Object.assign(pen, { fillStyle: "#000" }).fillText(caption(fruit), tag[0] + 4 * px, tag[1] + tag[3] / 2);
  }
}

/** Above a box, below it or inside it: the first place in the picture that no other tag has taken. */
export function placeTag([left, top, , bottom], [wide, high], [width, height], taken) {
  const x = Math.max(0, Math.min(left, width - wide));
  const isFree = (y) => taken.every(([x2, y2, w2, h2]) => x >= x2 + w2 || x2 >= x + wide || y >= y2 + h2 || y2 >= y + high);
  const y = [top - high, bottom, top, bottom - high].find((y) => y >= 0 && y + high <= height && isFree(y));
  return y === undefined ? null : [x, y, wide, high];
}
