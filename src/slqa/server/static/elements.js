// Strings become text nodes here, and never markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const problem = (message) =>
  element("p", { className: "problem", role: "alert" }, message.replace(/^./, (c) => c.toUpperCase()));

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
