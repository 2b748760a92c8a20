// The Train button, its progress, and the report.

import { say } from "/static/page.js";
import { advice } from "./advice.js";
import { counted, make, top } from "./elements.js";
import { act, complain, get, pile } from "./pile.js";

export default async function train() {
  const isRunning = () => pile.training === "asked" || pile.training === "running";
  const toggle = () => act("training", undefined, isRunning() ? "DELETE" : "POST").then(show);
  const button = make("button.primary", { id: "train", onclick: toggle });
  const [bar, log, problem] = [make("progress.wide"), make("pre.log"), make("p.fault")];
  const [result, report] = [make("p", { id: "model" }), make("iframe", { title: "The report" })];

  async function show() {
    const { state, lines, model, made } = await get("training");
    const running = state === "asked" || state === "running";
    button.textContent = running ? "Stop" : made ? "Train again" : "Train";
    bar.hidden = !running;
    say(log, running ? lines.join("\n") || "Starting" : null);
    log.scrollTop = log.scrollHeight;
    say(problem, state === "failed" ? (lines.at(-1) ?? "It was ended before it began").replace(/^Error: /, "") : null);
    say(result, made && !running ? `${state === "done" ? "The model is" : "An earlier model is"} ${model}` : null);
    report.hidden = result.hidden;
    if (made && !running && !report.src.endsWith(made)) report.src = `/api/report?${made}`;
  }

  await show();
  const labelled = pile.classes.reduce((sum, each) => sum + each.count, 0);
  const learnt = `It learns from, and is scored on, the ${counted(labelled, "fruit", "fruit")} that you labelled or accepted.`;
  return {
    withoutBar: true,
    enter: () => isRunning() || toggle(),
    polled: () => show().catch(complain),
    parts: [top("Train a model", learnt, button), advice(), bar, log, problem, result, report],
  };
}
