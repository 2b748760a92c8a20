// Building a screen. Strings only ever become text nodes, so no name can become markup.

export function make(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function coloured(element, colour) {
  element.style.setProperty("--colour", colour ?? "");
  return element;
}

/** A screen's title and explanation, with its buttons beside them. */
export const top = (title, explanation, ...buttons) =>
  make("div.top", {}, make("div", {}, make("h1", {}, title), make("p.note", {}, explanation)), ...buttons);

export function nameField(placeholder, value = "") {
  const field = make("input", { placeholder, value, ariaLabel: placeholder, maxLength: 60, autocomplete: "off" });
  field.setAttribute("list", "names");
  return field;
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return make("form", { onsubmit }, ...children);
}

/** For a button that brings a new screen of fruit, which the second half of a double click would accept unseen. */
export const singly = (action) => (event) => event.detail > 1 || action();

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
