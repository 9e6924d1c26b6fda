// Answers in their passages, the nearest passages where there is none, and the attention view.

import { byId, counted, element, problem } from "./elements.js";
import { call } from "./server.js";

const OTHER_PLACES = 3;

export function results(question, { answers, nearest }) {
  if (answers.length) return answers.map((answer) => answerCard(question, answer));
  const note = nearest.length
    ? "These are the nearest passages. They share words with the question, and may not answer it."
    : "Nothing that was read seems to answer this question.";
  return [
    element("h2", { className: "none" }, "No answer found."),
    element("p", {}, note),
    ...nearest.map((passage) =>
      element(
        "article",
        { className: "nearest" },
        element("blockquote", { dir: "auto" }, tidy(passage.text)),
        element("footer", {}, element("span", {}, ...place(passage))),
      ),
    ),
  ];
}

export function summary({ answers }) {
  if (!answers.length) return "No answer found.";
  return `${counted(answers.length, "answer")}. The best is: ${tidy(answers[0].answer)}`;
}

function answerCard(question, answer) {
  const [opening, before, quoted, after, closing] = answer.parts.map(tidy);
  const bar = element("span", { className: "bar" });
  bar.style.setProperty("--share", `${100 * answer.score}%`);
  const score = element(
    "span",
    { className: "score", title: "The estimated chance that this answer is right" },
    "Score",
    bar,
    element("b", {}, answer.score.toFixed(2)),
  );
  const sentence = element("span", { className: "sentence" }, before, element("mark", {}, quoted), after);
  const onclick = () => showAttention(question, answer.context);
  return element(
    "article",
    { className: "answer" },
    element("header", {}, element("h2", { dir: "auto" }, quoted.replaceAll("\n", " ")), score),
    element("blockquote", { dir: "auto" }, opening, sentence, closing),
    element(
      "footer",
      {},
      element("span", {}, ...place(answer), alsoAt(answer)),
      element("button", { type: "button", className: "link", onclick }, "Show attention"),
    ),
  );
}

function place({ source, page, line }) {
  const name = element("cite", {}, element("bdi", {}, source || "Your text"));
  return [name, page ? `, page ${page}` : "", line ? `, line ${line}` : ""];
}

function alsoAt(answer) {
  const names = [answer, ...answer.other_mentions].map((at) => element("i", {}, ...place(at)).textContent);
  const others = [...new Set(names)].slice(1);
  const more = others.splice(OTHER_PLACES).length;
  if (more) others.push(`${more} more`);
  return others.length ? ` (also ${others.join("; ")})` : "";
}

/** U+2060 stands where markup was. Paragraphs stay apart, and wrapped lines are joined. */
function tidy(text) {
  return text
    .replaceAll("\u2060", "")
    .replace(/[\s\0-\x1f]+/g, (gap) => (/\u2029|\n[^\n]*\n/.test(gap) ? "\n" : " "));
}

async function showAttention(question, context) {
  const view = byId("attention-view");
  const waiting = element("p", { className: "quiet" }, "Tracing the network…");
  view.replaceChildren(waiting);
  byId("attention").showModal();
  try {
    const { html } = await call("POST", "attention", { question, context });
    // Without allow-same-origin, the frame can reach neither this page nor the key.
    waiting.replaceWith(element("iframe", { title: "Attention", sandbox: "allow-scripts", srcdoc: html }));
  } catch (error) {
    waiting.replaceWith(problem(error.message));
  }
}
