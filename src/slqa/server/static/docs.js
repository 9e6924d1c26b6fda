// The server's OpenAPI document, set as a page.

import { byId, element } from "./elements.js";

const api = await (await fetch("openapi.json")).json();

const resolve = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema);
const quiet = (...words) => element("span", { className: "quiet" }, ...words);
const prose = (text = "") =>
  text.split("`").map((piece, number) => (number % 2 ? element("code", {}, piece) : piece));

function choices(schema) {
  const several = schema.anyOf ?? schema.oneOf;
  return several ? several.flatMap(choices) : [resolve(schema)];
}

function kind(schema) {
  const names = choices(schema).map(({ type, items }) => (items ? `list of ${kind(items).replace(/\b(string|object)\b/g, "$1s")}` : type));
  return [...new Set(names)].join(" or ");
}

/** The first object that a value may be, or may be a list of. */
function objectIn(schema) {
  return choices(schema)
    .map((choice) => (choice.items ? objectIn(choice.items) : choice))
    .find((choice) => choice?.properties);
}

function keys(schema, isRequest) {
  const object = objectIn(schema);
  if (!object) return null;
  const rows = Object.entries(object.properties).flatMap(([name, value]) => {
    const required = isRequest && object.required?.includes(name) && ", required";
    const usual = isRequest && value.default != null && `, ${value.default} by default`;
    return [
      element("dt", {}, element("code", {}, name), quiet(kind(value), required, usual)),
      element("dd", {}, ...prose(value.description), keys(value, isRequest)),
    ];
  });
  return element("div", {}, quiet(...prose(object.description)), element("dl", {}, ...rows));
}

function curl(path, operation, request) {
  const key = operation.security && `-H "Authorization: Bearer $SLQA_API_KEY"`;
  const body = request && `-d '${JSON.stringify(resolve(request).examples[0])}'`;
  return [`curl ${new URL(`.${path}`, location)}`, key, body].filter(Boolean).join(" \\\n  ");
}

function route(path, method, operation) {
  const json = (part) => part?.content["application/json"].schema;
  const request = json(operation.requestBody);
  const parts = {
    Example: element("pre", {}, curl(path, operation, request)),
    Request: request && keys(request, true),
    Reply: keys(json(operation.responses[200])),
    Refusal: operation.responses["4XX"] && keys(json(operation.responses["4XX"])),
  };
  const about = [
    element("h2", {}, `${method.toUpperCase()} ${path}`),
    element("p", {}, operation.summary),
    element("p", { className: "quiet" }, ...prose(operation.description)),
  ];
  const details = Object.entries(parts).flatMap(([title, part]) => (part ? [element("h3", {}, title), part] : []));
  return element("section", {}, element("div", {}, ...about), element("div", {}, ...details));
}

for (const [path, methods] of Object.entries(api.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    byId("routes").append(route(path, method, operation));
  }
}
