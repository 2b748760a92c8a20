// A picture with its outlines, which takes taps, drags and keys. Places are x and y from 0 to 1.

import { coloured, make } from "./elements.js";
import { colourOf } from "./pile.js";

const SVG = "http://www.w3.org/2000/svg";
const DRAG_PX = 12;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const within = (share) => Math.min(1, Math.max(0, share));

function placed(element, [x, y]) {
  Object.assign(element.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return element;
}

/** `tapped` gets an outline, or else the place, with the far corner if it was dragged. */
export function picturePane({ tappedOutline, tappedPlace, failed }) {
  const image = make("img", { alt: "", draggable: false, onerror: failed });
  const shapes = document.createElementNS(SVG, "svg");
  shapes.setAttribute("viewBox", "0 0 1 1");
  shapes.setAttribute("preserveAspectRatio", "none");
  const captions = make("div");
  let crossAt = [0.5, 0.5];
  const cross = placed(make("i.cross"), crossAt);
  const pane = make("div.picture", { tabIndex: 0, ariaLabel: "The picture" }, image, shapes, captions, cross);

  /** Of outlines that overlap there, the smallest, which could not be reached otherwise. */
  async function tap(at) {
    const area = (shape) => shape.getBBox().width * shape.getBBox().height;
    const under = [...shapes.children].filter((shape) => shape.isPointInFill(new DOMPoint(...at)));
    if (under.length) return tappedOutline(under.sort((a, b) => area(a) - area(b))[0].outline);
    const waiting = pane.appendChild(placed(make("i.waiting"), at));
    await tappedPlace(at);
    waiting.remove();
  }

  function placeOf({ clientX, clientY }) {
    const { left, top, width, height } = pane.getBoundingClientRect();
    return [within((clientX - left) / width), within((clientY - top) / height)];
  }

  pane.onpointerdown = (down) => {
    if (down.button) return;
    const [from, box] = [placeOf(down), make("i.dragged")];
    const isDrag = (event) => Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PX;
    pane.setPointerCapture(down.pointerId);
    pane.onpointermove = (event) => {
      if (!isDrag(event)) return;
      const to = placeOf(event);
      pane.append(placed(box, [Math.min(from[0], to[0]), Math.min(from[1], to[1])]));
      Object.assign(box.style, { width: `${100 * Math.abs(to[0] - from[0])}%`, height: `${100 * Math.abs(to[1] - from[1])}%` });
    };
    pane.onpointerup = pane.onpointercancel = (up) => {
      pane.onpointermove = pane.onpointerup = pane.onpointercancel = null;
      box.remove();
      if (up.type === "pointerup") isDrag(up) ? tappedPlace(from, placeOf(up)) : tap(from);
    };
  };

  function key({ key, shiftKey }) {
    if (key === " " && document.activeElement === pane) tap(crossAt);
    else if (key in STEPS) {
      crossAt = crossAt.map((share, axis) => within(share + STEPS[key][axis] * (shiftKey ? 0.1 : 0.015)));
      placed(cross, crossAt);
      pane.focus({ focusVisible: true });
    } else return false;
    return true;
  }

  function show({ id, size, outlines }) {
    const address = `/api/pictures/${id}.jpg`;
    if (!image.src.endsWith(address)) image.src = address;
    pane.style.setProperty("--ratio", size[0] / size[1]);
    shapes.replaceChildren();
    captions.replaceChildren();
    for (const outline of outlines) {
      const name = outline.label || outline.suggested;
      const shape = Object.assign(coloured(document.createElementNS(SVG, "polygon"), colourOf(name)), { outline });
      shape.setAttribute("points", outline.points.join(" "));
      shape.classList.toggle("suggested", Boolean(name) && !outline.label);
      shapes.append(shape);
      const corner = [0, 1].map((axis) => Math.min(...outline.points.map((point) => point[axis])));
      if (name) captions.append(placed(coloured(make("span", {}, name), colourOf(name)), corner));
    }
  }

  return { pane, show, key };
}
