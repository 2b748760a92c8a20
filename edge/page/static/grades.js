// How Live names and colours a grade.

import { $, nameOf } from "./page.js";

export const facts = JSON.parse($("facts").textContent);
export const colourOf = (grade) => facts.colours[grade] ?? "#dcdcdc";
export const caption = (fruit) =>
  fruit.value == null || fruit.doubt ? nameOf(fruit.counts_as) : String(Number(fruit.value.toPrecision(4)));
