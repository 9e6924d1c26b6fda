// Choose what to read, and ask.

import { results, summary } from "./answers.js";
import { byId, counted, element, problem } from "./elements.js";
import { addFiles, fileIds } from "./files.js";
import { SAMPLE } from "./sample.js";
import { call } from "./server.js";

const GONE = 410;
const choices = [...document.getElementsByName("source")];
const chosen = () => choices.find((choice) => choice.checked).value;
let largestFile = Infinity;
let asking = null;

function choose(source) {
  for (const choice of choices) choice.checked = choice.value === source;
  for (const panel of document.querySelectorAll("[data-source]")) {
    panel.hidden = panel.dataset.source !== source;
  }
  suggest();
}

function suggest() {
  byId("suggestions").hidden = chosen() !== "text" || byId("text").value !== SAMPLE.text;
}

async function fetchAnswers(question, signal) {
  const post = (source) => call("POST", "ask", { question, ...source }, signal);
  if (chosen() === "index") return post({});
  if (chosen() === "text") {
    const text = byId("text").value;
    if (!text.trim()) throw new Error("there is nothing to read; paste some text, or add files");
    return post({ text });
  }
  const files = await fileIds();
  if (!files.length) throw new Error("there is nothing to read; add a file");
  return post({ files }).catch(async (error) => {
    if (error.status !== GONE) throw error;
    return post({ files: await fileIds({ sendAgain: true }) });
  });
}

async function ask(question) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  byId("question").value = question;
  byId("results").ariaBusy = "true";
  byId("status").textContent = "Reading…";
  const [shown, said] = await fetchAnswers(question, signal).then(
    (found) => [results(question, found), summary(found)],
    (error) => [[problem(error.message)], ""],
  );
  if (signal.aborted) return;
  byId("results").replaceChildren(...shown);
  byId("results").ariaBusy = "false";
  byId("status").textContent = said;
  if (byId("results").getBoundingClientRect().top > innerHeight / 2) byId("ask").scrollIntoView();
}

function take(files) {
  choose("files");
  addFiles(files, largestFile);
  byId("question").focus();
}

for (const choice of choices) choice.onchange = () => choose(choice.value);
byId("text").oninput = suggest;
byId("ask").onsubmit = (event) => {
  event.preventDefault();
  ask(byId("question").value);
};

byId("sample").onclick = () => {
  byId("text").value = SAMPLE.text;
  choose("text");
  byId("question").focus();
  ask(SAMPLE.questions[0]);
};
byId("suggestions").append(
  ...SAMPLE.questions.slice(1).map((question) =>
    element("button", { type: "button", className: "link", onclick: () => ask(question) }, question),
  ),
);

byId("choose").onclick = () => byId("picker").click();
byId("picker").onchange = ({ target }) => {
  take([...target.files]);
  target.value = ""; // so that the same file can be chosen again
};

// Files may be dropped anywhere. Dragged text is left to the browser.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}

choose(chosen()); // a browser may have restored the choice
try {
  const about = await call("GET", "about");
  largestFile = about.largest_file;
  if (about.passages !== null) {
    byId("passages").textContent = `This server's index holds ${counted(about.passages, "passage")}.`;
    byId("index-choice").hidden = false;
    if (chosen() === "text" && !byId("text").value) choose("index");
  }
} catch (error) {
  byId("results").prepend(problem(error.message));
}
