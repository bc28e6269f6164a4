// Sorting, CSV download, sliders and trying a model. The page is complete without them. Text only ever enters through textContent.
(() => {
  "use strict";

  const MILLISECONDS_A_DAY = 86400000;

  function element(tag, text) {
    const made = document.createElement(tag);
    made.textContent = text;
    return made;
  }

  function button(text, action) {
    const made = element("button", text);
    made.type = "button";
    made.addEventListener("click", action);
    return made;
  }

  function valueOf(cell) {
    const text = cell.dataset.v ?? cell.textContent;
    if (text === "–") return "";
    return cell.matches("th, .ms-text") ? text : text.replaceAll("−", "-");
  }

  // Numbers come before words, and blanks last. A bound such as "< 0.0001" sorts just below the number itself.
  function sortKey(cell) {
    const text = valueOf(cell);
    if (/^[–—-]?$/.test(text)) return [2, ""];
    const number = Number(text.replace(/(?<=\d)\** \(.*\)$|[,<>≈% ]/g, "").replaceAll("−", "-")) * (text.startsWith("<") ? 0.999 : 1);
    return Number.isNaN(number) ? [1, text] : [0, number];
  }

  function sortBy(table, header) {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const collator = new Intl.Collator("en", { numeric: true });
    const keyed = Array.from(table.tBodies[0].rows, (row) => [sortKey(row.cells[header.cellIndex]), row]);
    keyed.sort(([[kind, a]], [[other, b]]) => kind - other || sign * (kind ? collator.compare(a, b) : a - b));
    table.tBodies[0].append(...keyed.map(([, row]) => row));
    for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  }

  // The same rule as csv_safe: text that a spreadsheet would run goes behind an apostrophe.
  function csvField(text) {
    const bare = text.trim();
    const runs = /^[\t\r]/.test(text) || /^[=+\-@＝＋－＠][^]/.test(bare);
    const safe = runs && !/^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$/.test(bare) ? "'" + text : text;
    return /[",;\t\r\n]/.test(safe) ? '"' + safe.replaceAll('"', '""') + '"' : safe;
  }

  function download(table) {
    const lines = Array.from(table.rows, (row) => Array.from(row.cells, (cell) => csvField(valueOf(cell))).join(","));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(["\ufeff" + lines.join("\r\n") + "\r\n"], { type: "text/csv" }));
    link.download = `${table.parentElement.getAttribute("aria-label").toLowerCase().replace(" ", "-")}-${table.dataset.name}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 10000);
  }

  function enliven(holder) {
    const table = holder.querySelector("table");
    for (const header of table.tHead.rows[0].cells) {
      if (header.textContent) header.replaceChildren(button(header.textContent, () => sortBy(table, header)));
    }
    holder.querySelector(".ms-remark").append(" ", button("Download CSV", () => download(table)));
    holder.addEventListener("toggle", () => {
      const marked = table.querySelector(".ms-marked");
      if (marked) table.parentNode.scrollTop = marked.offsetTop - table.parentNode.clientHeight / 2;
    });
  }

  function pair(tag, label, value) {
    const made = element(tag, label);
    if (value !== undefined) made.append(" ", element("b", value));
    return made;
  }

  function explore(panel) {
    const { labels, names, stops, chosen } = JSON.parse(panel.querySelector("script").textContent);
    const slider = panel.querySelector("input");
    const reset = panel.querySelector("button");
    const cursors = panel.closest("section").querySelectorAll(".ms-cursor");

    function show() {
      const place = slider.valueAsNumber;
      const stop = stops[place];
      const at = stop.at + (place === chosen ? " (chosen)" : "");
      const terms = (stop.terms ?? []).map((term, k) => pair("li", names[term], stop.values[k]));
      if (stop.more) terms.push(element("li", "and " + stop.more.toLocaleString("en") + " more"));
      if (!terms.length) terms.push(element("li", "no predictor"));
      const facts = labels.map((label, k) => pair("span", label, stop.facts[k]));
      panel.querySelector(".ms-readout").replaceChildren(element("b", at), ...facts);
      panel.querySelector(".ms-terms")?.replaceChildren(...terms);
      slider.setAttribute("aria-valuetext", [at, ...facts.map((fact) => fact.textContent)].join(", "));
      reset.disabled = place === chosen;
      for (const cursor of cursors) {
        const x = cursor.dataset.stops.split(",")[place];
        cursor.style.visibility = x && place !== chosen ? "visible" : "hidden";
        for (const end of ["x1", "x2"]) cursor.setAttribute(end, x || 0);
      }
    }

    slider.addEventListener("input", show);
    reset.addEventListener("click", () => {
      slider.value = chosen;
      slider.focus();
      show();
    });
    show();
    panel.hidden = false;
  }

  // Among several classes, the parts are those of the likeliest.
  function largestParts(found) {
    const ending = ` (${found.class})`;
    const parts = Object.entries(found).filter(([name]) => name.startsWith("effect_"));
    const own = parts.filter(([name]) => name.endsWith(ending)).map(([name, value]) => [name.slice(0, -ending.length), value]);
    const largest = (own.length ? own : parts).filter(([, value]) => Math.abs(value) > 1e-9).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    const said = largest.slice(0, 3).map(([name, value]) => {
      const size = Math.abs(value).toLocaleString("en", { maximumSignificantDigits: 3 });
      return `${name.slice(7).replace(/^is\.na\((.*)\)$/, "$1 being missing")} ${value > 0 ? "+" : "−"}${size}`;
    });
    return said.length ? [element("small", `Largest parts of the linear predictor, beside an average row: ${said.join(", ")}.`)] : [];
  }

  function tryOut(form) {
    const { program, inputs, isChance, responses, rate } = JSON.parse(form.querySelector("script").textContent);
    const fields = form.querySelectorAll("input, select");

    // Four figures, or as many as tell the ends of a narrow interval apart.
    function answer(label, prediction, lower = NaN, upper = NaN) {
      if (Number.isNaN(upper) && !Number.isNaN(lower)) upper = Infinity; // an interval across a pole
      const needed = Math.ceil(Math.log10(Math.abs(prediction) / (upper - lower))) + 2;
      const style = { style: isChance ? "percent" : "decimal", maximumSignificantDigits: Math.min(Math.max(needed || 0, 4), 10) };
      const isSure = (value) => isChance && (value < 1e-4 || value > 1 - 1e-4);
      const shown = (value) => (isSure(value) ? (value < 0.5 ? "under 0.01%" : "over 99.99%") : value.toLocaleString("en", style).replace("-", "−"));
      const made = pair("p", label, shown(prediction));
      if (!Number.isNaN(lower)) made.append(" ", element("span", `95% interval ${shown(lower)} to ${shown(upper)}`));
      Object.assign(made.dataset, { prediction, lower, upper });
      return made;
    }

    function show() {
      const read = ({ levels, type }, field) =>
        levels ? (levels[field.selectedIndex] ?? null) : field.valueAsNumber / (type === "date" ? MILLISECONDS_A_DAY : 1);
      const row = new Map(inputs.map((input, k) => [input.name, read(input, fields[k])]));
      const found = modelselModel.predict(program, row);
      const outside = inputs.filter(({ name, ends }) => ends && (row.get(name) < ends[0] || row.get(name) > ends[1])).map(({ name }) => name);
      const own = found.original ?? found.prediction;
      const isGap = ({ name, optional }) => !optional && modelselModel.isMissing(row.get(name));
      const blank = inputs.filter(isGap).map(({ name }) => name).join(", ");
      const lines = [];
      const chances = Object.entries(found).filter(([name]) => name.startsWith("p_"));
      if (Number.isFinite(found.prediction ?? chances[0][1])) {
        if (chances.length) lines.push(pair("p", form.dataset.label, found.class), ...chances.map(([name, chance]) => answer(`Chance of ${name.slice(2)}`, chance)));
        else lines.push(answer(form.dataset.label, found.prediction, found.lower, found.upper));
        if (!chances.length && "class" in found) lines.push(element("em", `So it says ${found.class}.`));
        if (Number.isFinite(found.rate)) lines.push(answer(rate, found.rate));
        if ("median" in found) lines.push(Number.isNaN(found.median) ? pair("p", "Median time", "beyond the data") : answer("Median time", found.median));
        if ("survival" in found) lines.push(pair("p", "Chance of surviving that time", Number.isNaN(found.survival) ? "beyond the data" : `${(100 * found.survival).toFixed(1)}%`));
        if ("original" in found) lines.push(answer(form.dataset.original, own, found.original_lower, found.original_upper));
        lines.push(...largestParts(found));
        if (blank) lines.push(element("em", `Filled in by the model: ${blank}. ${inputs.filter(isGap).some(({ name }) => found[`effect_is.na(${name})`]) ? "Being blank also counts in itself." : "A true value could change this."}`));
        if (outside.length) lines.push(element("em", `Outside the training range, so this may be far off: ${outside.join(", ")}.`));
        else if (found.unusual) lines.push(element("em", "The training data had no such combination, so this may be far off."));
        if (own < (responses[0] ?? own) || own > (responses[1] ?? own)) lines.push(element("em", "This prediction is beyond every response in the training data."));
      } else {
        lines.push(element("em", blank ? `The model needs a value for ${blank}.` : "The model has no prediction for these values."));
      }
      form.querySelector("[role=status]").replaceChildren(...lines);
    }

    form.addEventListener("input", show);
    show();
    form.hidden = false;
  }

  function followReader(report) {
    const links = Array.from(report.querySelectorAll(".ms-contents a"));
    for (const link of links) {
      const follow = ([entry]) => (link.ariaCurrent = entry.isIntersecting ? "location" : null);
      const watcher = new IntersectionObserver(follow, { rootMargin: "-25% 0px -75% 0px" });
      watcher.observe(document.getElementById(link.hash.slice(1)));
    }
  }

  function unfoldForPrint(details) {
    let wasOpen = details.open;
    addEventListener("beforeprint", () => ([wasOpen, details.open] = [details.open, true]));
    addEventListener("afterprint", () => (details.open = wasOpen));
  }

  // A notebook holds many reports, each with this script.
  for (const report of document.querySelectorAll(".modelsel:not([data-live])")) {
    report.dataset.live = "";
    report.querySelectorAll(".ms-table").forEach(enliven);
    report.querySelectorAll(".ms-explorer").forEach(explore);
    report.querySelectorAll(".ms-trial").forEach(tryOut);
    followReader(report);
    report.querySelectorAll("details[data-printed]").forEach(unfoldForPrint);
  }
})();
