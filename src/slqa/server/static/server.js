// Calls to the server. One that lacks the API key waits until the user has given it.

import { byId } from "./elements.js";

let key = remembered();
let unlocking = null;

export async function call(method, path, body, signal) {
  if (body && !(body instanceof Blob)) body = JSON.stringify(body);
  for (;;) {
    const sent = key;
    const headers = sent ? { Authorization: `Bearer ${sent}` } : {};
    const keepalive = method === "DELETE"; // it may be sent as the page closes
    const reply = await fetch(`page/${path}`, { method, headers, body, signal, keepalive }).catch(() => {
      throw new Error("the server cannot be reached; check that slqa serve is still running");
    });
    if (reply.status === 401) {
      if (sent === key) await (unlocking ??= askForKey());
      continue;
    }
    const result = await reply.json().catch(() => null);
    if (reply.ok && result) return result;
    const message = result?.error ?? `the server replied with status ${reply.status}`;
    throw Object.assign(new Error(message), { status: reply.status });
  }
}

function askForKey() {
  const form = byId("unlock");
  const field = byId("key");
  byId("wrong-key").textContent = key ? "That key was not accepted." : "";
  form.hidden = false;
  field.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      key = field.value.trim().replace(/[^!-~]/g, " ") || "?"; // a header cannot hold the rest
      remember(key);
      field.value = "";
      form.hidden = true;
      byId("question").focus();
      unlocking = null;
      resolve();
    };
  });
}

// A browser that blocks storage throws. The key then lasts until the page is reloaded.
function remembered() {
  try {
    return sessionStorage.getItem("slqa-key");
  } catch {
    return null;
  }
}

function remember(value) {
  try {
    sessionStorage.setItem("slqa-key", value);
  } catch {}
}
