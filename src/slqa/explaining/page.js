// Lets a pointer or the arrow keys pick a cell of each heat map. The page is whole without it.
"use strict";

const SHADES = 20; // as in page.py
const ZERO = 128; // as in heat_map.py
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const number = (value) => value.toFixed(Math.abs(value) < 0.095 ? 3 : 2);
const within = (place, count) => Math.min(Math.max(place, 0), count - 1);

// A picture's rows of levels, each after one byte of filter. A canvas would give only colours,
// and some browsers add noise to those.
async function levelsOf(image) {
  const file = atob(image.src.split(",")[1]);
  const chunk = file.slice(file.indexOf("IDAT") + 4, -16); // less its checksum and the last chunk
  const packed = new Blob([Uint8Array.from(chunk, (letter) => letter.charCodeAt(0))]);
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

async function enliven(map) {
  const all = (selector) => [...map.querySelectorAll(selector)];
  const [rows, columns, words] = [".rows span", ".columns span", ".shaded span"].map(all);
  const [grid, cells, output] = [".grid", ".cells", "output"].map((name) => all(name)[0]);
  const [square, overview] = ["square", "overview"].map((name) => map.classList.contains(name));
  const levels = await levelsOf(cells.firstChild);
  const cursor = cells.appendChild(document.createElement("div"));
  cursor.className = "cursor";
  let [row, column] = [Number(map.dataset.row), 0];

  function valuesOf(row) {
    return columns.map((_, column) => {
      const root = (levels[row * (columns.length + 1) + 1 + column] - ZERO) / (ZERO - 1);
      return root * Math.abs(root) * map.dataset.top;
    });
  }

  function shadeText(values) {
    const top = Math.max(...values) || 1;
    words.forEach((word, place) => {
      word.className = `s${Math.round((values[place] / top) * SHADES)}`;
      word.title = `≈ ${number(values[place])}`;
    });
    for (const name of all(".chosen")) name.textContent = rows[row].textContent;
  }

  // Without a column, the row's strongest.
  function choose(newRow, newColumn) {
    newRow = within(newRow, rows.length);
    const values = valuesOf(newRow);
    const moved = newRow !== row;
    row = newRow;
    column = within(newColumn ?? values.indexOf(Math.max(...values)), columns.length);
    if (moved) shadeText(values);
    for (const old of all(".here")) old.classList.remove("here");
    for (const label of [rows[row], columns[column], square && words[row]]) {
      if (label) label.classList.add("here");
    }
    Object.assign(cursor.style, {
      top: `${(100 * row) / rows.length}%`,
      left: `${(100 * column) / columns.length}%`,
      height: `${100 / rows.length}%`,
      width: `${100 / columns.length}%`,
    });
    const pair = [rows[row].textContent, map.dataset.arrow, columns[column].textContent];
    output.textContent = `${pair.join(" ")} ≈ ${number(values[column])}`;
  }

  function point(event) {
    const box = cells.getBoundingClientRect();
    const down = (event.clientY - box.top) / box.height;
    const across = (event.clientX - box.left) / box.width;
    choose(Math.floor(down * rows.length), Math.floor(across * columns.length));
  }

  function reveal(label) {
    if (overview) return;
    const [view, box] = [grid, label].map((element) => element.getBoundingClientRect());
    const left = rows[0].getBoundingClientRect().right;
    if (box.left < left || box.right > view.right) {
      grid.scrollLeft += box.left - (left + view.right) / 2;
    }
  }

  cells.addEventListener("pointermove", point);
  cells.addEventListener("pointerdown", point);
  for (const labels of square ? [rows, words] : [rows]) {
    labels.forEach((label, place) => label.addEventListener("pointerenter", () => choose(place)));
  }
  grid.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const size = event.shiftKey ? 10 : 1;
    choose(row + step[0] * size, column + step[1] * size);
    reveal(columns[column]);
  });

  choose(row);
  output.textContent = "Point at a cell, or use Tab and arrows.";
  for (const label of [rows[row], columns[column]]) label.classList.remove("here");
  map.classList.add("live");
  for (const answer of all(".columns .marked").slice(0, 1)) reveal(answer);
}

document.querySelectorAll(".map").forEach(enliven);
