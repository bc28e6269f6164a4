// A saved model's predictions, one row at a time: the twin of modelsel/design. A value is a number, a level's name,
// or an array of columns. A missing number is NaN, and a missing level is null. This is a var, as a notebook may run it twice.
var modelselModel = (() => {
  "use strict";

  const range = (count) => Array.from({ length: count }, (_, k) => k);
  const dot = (a, b) => a.reduce((total, value, k) => total + value * b[k], 0);
  const clip = (x, low, high) => Math.min(Math.max(x, low), high);
  const ends = ([low, high]) => [low ?? -Infinity, high ?? Infinity];
  const isMissing = (value) => value == null || Number.isNaN(value);

  function levelName(value) {
    if (isMissing(value)) return null;
    const text = String(typeof value === "number" ? Number(value.toPrecision(15)) : value);
    return /^(true|false)$/i.test(text) ? text.toUpperCase() : text;
  }

  function poly([x], { degree, raw, centre, shifts, norms }) {
    if (raw) return range(degree).map((k) => x ** (k + 1));
    let [previous, current] = [0, 1 / norms[0]];
    return shifts.map((shift, k) => {
      [previous, current] = [current, ((x - centre - shift) * current - norms[k] * previous) / (norms[k + 1] || Infinity)];
      return current;
    });
  }

  // Cox and de Boor's recurrence, for the B-splines or their `derivative`. The outer pieces go on beyond the knots.
  function bSplines(x, knots, degree, derivative = 0) {
    const last = knots.length - degree - 2;
    const span = clip(knots.findLastIndex((knot) => knot <= x), degree, last);
    let values = range(knots.length - 1).map((k) => Number(k === span));
    for (let order = 1; order <= degree; order++) {
      const shares = values.map((value, k) => value && value / (knots[k + order] - knots[k]));
      values = shares.slice(1).map((next, k) =>
        order > degree - derivative
          ? order * (shares[k] - next)
          : (x - knots[k]) * shares[k] + (knots[k + order + 1] - x) * next,
      );
    }
    return values;
  }

  function rSplines(x, { knots, boundary_knots: [low, high], intercept, degree = 3 }, derivative) {
    const inner = knots.filter((knot) => low < knot && knot < high);
    const all = [...Array(degree + 1).fill(low), ...inner, ...Array(degree + 1).fill(high)];
    return low < high ? bSplines(x, all, degree, derivative).slice(intercept ? 0 : 1) : [];
  }

  // Householder's reflection that clears `column` after its first entry, with the sign that LAPACK takes.
  function reflection(column) {
    const normal = [column[0] + (column[0] < 0 ? -1 : 1) * Math.hypot(...column), ...column.slice(1)];
    return (vector) => vector.map((value, k) => value - (2 * normal[k] * dot(normal, vector)) / dot(normal, normal)).slice(1);
  }

  function naturalSplines(x, spline) {
    const nearest = clip(x, ...spline.boundary_knots);
    const slopes = rSplines(nearest, spline, 1);
    const values = rSplines(nearest, spline).map((value, k) => value + (x - nearest) * slopes[k]);
    const [atLow, atHigh] = spline.boundary_knots.map((end) => rSplines(end, spline, 2));
    const first = reflection(atLow);
    return reflection(first(atHigh))(first(values));
  }

  function smooth([x], { knots, degree, held }) {
    const [low, high] = [knots[0], knots.at(-1)];
    const [all, nearest] = [[...Array(degree).fill(low), ...knots, ...Array(degree).fill(high)], clip(x, low, high)];
    const slopes = bSplines(nearest, all, degree, 1);
    return bSplines(nearest, all, degree).map((value, k) => value + (held ? 0 : (x - nearest) * slopes[k]));
  }

  function cut([x], { breaks, labels, include_lowest, right }) {
    let number = breaks.filter((edge) => (right ? edge < x : edge <= x)).length;
    if (include_lowest && x >= breaks[0] && x <= breaks.at(-1)) number = clip(number, 1, breaks.length - 1);
    const isInside = number >= 1 && number < breaks.length;
    return labels === false ? (isInside ? number : NaN) : isInside ? labels[number - 1] : null;
  }

  const widened = (x, columns, width) => range(width).map((k) => (Number.isNaN(x) ? NaN : (columns[k] ?? 0)));

  // Arithmetic applies to each of a value's columns.
  const each = (f) => (values, keywords) => {
    const wide = values.find(Array.isArray);
    const given = Object.values(keywords);
    return wide ? wide.map((_, k) => f(...values.map((v) => (Array.isArray(v) ? v[k] : v)), ...given)) : f(...values, ...given);
  };
  const condition = (holds) =>
    each((a, b) => {
      if (isMissing(a) || isMissing(b)) return NaN;
      const hasText = typeof a === "string" || typeof b === "string";
      return Number(hasText ? holds(levelName(a), levelName(b)) : holds(Number(a), Number(b)));
    });
  const same = ([x]) => x;
  const factor = ([x]) => levelName(x);
  const scale = ([x], { center, scale }) => (x - center) / scale;

  const FUNCTIONS = {
    ...Object.fromEntries(["abs", "cos", "exp", "log10", "log1p", "log2", "sin", "sqrt", "tan"].map((f) => [f, each(Math[f])])),
    "as.factor": factor,
    bs: ([x], spline) => widened(x, rSplines(x, spline), spline.knots.length + spline.degree + spline.intercept),
    C: factor,
    center: scale,
    cut,
    factor,
    I: same,
    ifelse: each((test, yes, no) => (Number.isNaN(test) ? NaN : test ? yes : no)),
    log: each((x, base = Math.E) => Math.log(x) / Math.log(base)),
    ns: ([x], spline) => widened(x, naturalSplines(x, spline), spline.knots.length + 1 + spline.intercept),
    offset: same,
    poly,
    relevel: factor,
    scale,
    smooth,
    truth: ([x]) => (Number.isNaN(x) ? null : x ? "TRUE" : "FALSE"),
    "+": each((a, b) => a + b),
    "-": each((a, b) => a - b),
    "*": each((a, b) => a * b),
    "/": each((a, b) => a / b),
    "^": each((a, b) => a ** b),
    "%%": each((a, b) => (a % b && a < 0 !== b < 0 ? (a % b) + b : a % b)),
    "&": condition((a, b) => a !== 0 && b !== 0),
    "|": condition((a, b) => a !== 0 || b !== 0),
    "<": condition((a, b) => a < b),
    "<=": condition((a, b) => a <= b),
    ">": condition((a, b) => a > b),
    ">=": condition((a, b) => a >= b),
    "==": condition((a, b) => a === b),
    "!=": condition((a, b) => a !== b),
  };

  const STEPS = {
    // A gap's donors are read as they were given, and the bits of a row of `coefficients` say which of them are known.
    fill({ means, modes, limits, regressions, indicators, fences, codes }, row) {
      for (const [name, fence] of Object.entries(fences)) if (row.get(name) !== clip(row.get(name), ...ends(fence))) row.set(name, NaN);
      const given = new Map(row);
      const isGap = (name) => isMissing(given.get(name));
      for (const [name, value] of Object.entries({ ...means, ...modes })) if (isGap(name)) row.set(name, value);
      for (const [name, { donors, coefficients }] of Object.entries(regressions).filter(([name]) => isGap(name))) {
        const known = donors.reduce((bits, donor, k) => bits + (isGap(donor) || codes[donor]?.includes(given.get(donor)) ? 0 : 2 ** k), 0);
        const value = dot([1, ...donors.map((donor) => given.get(donor) || 0)], coefficients[known]);
        row.set(name, Object.hasOwn(limits, name) ? clip(value, ...limits[name]) : value);
      }
      for (const [name, isUsed] of Object.entries(indicators)) row.set(`is.na(${name})`, Number(isUsed && isGap(name)));
    },
  };

  function evaluate(expression, row) {
    if ("value" in expression) return expression.value;
    if ("column" in expression) return row.get(expression.column);
    return FUNCTIONS[expression.call](expression.arguments.map((argument) => evaluate(argument, row)), expression.keywords);
  }

  function columnsOf({ expression, levels, unseen }, everyLevel, row) {
    const value = evaluate(expression, row);
    if (!levels) return [value].flat().map(Number);
    const name = levelName(value);
    const level = levels.find((known) => known === name) ?? levels.find((known) => levelName(Number(known)) === name);
    const isKnown = name !== null && level !== undefined && !unseen.includes(level);
    return levels.slice(everyLevel ? 0 : 1).map((known) => (isKnown ? Number(known === level) : NaN));
  }

  // The first variable's columns change fastest.
  const termColumns = (model, term, row) =>
    term.variables.reduce(
      (block, member, k) => columnsOf(model.variables[member], term.every_level[k], row).flatMap((a) => block.map((b) => a * b)),
      [1],
    );

  const INVERSES = {
    I: [(v) => v],
    log: [(v, base = Math.E) => base ** v],
    log1p: [Math.expm1],
    log2: [(v) => 2 ** v],
    log10: [(v) => 10 ** v],
    exp: [(v) => Math.log(v)],
    sqrt: [(v) => Math.max(v, 0) ** 2],
    scale: [(v, center, scale) => v * scale + center],
    center: [(v, center) => v + center],
    "+": [(v, c) => v - c, (v, c) => v - c],
    "-": [(v, c) => v + c, (v, c) => c - v],
    "*": [(v, c) => v / c, (v, c) => v / c],
    "/": [(v, c) => v * c, (v, c) => c / v],
    "^": [(v, c) => Math.max(v, 0) ** (1 / c)],
  };

  const readsColumn = (expression) => "column" in expression || (expression.arguments ?? []).some(readsColumn);

  function undo(expression, value) {
    if ("column" in expression) return value;
    const place = expression.arguments.findIndex(readsColumn);
    const constants = expression.arguments.filter((_, k) => k !== place).map((argument) => evaluate(argument));
    const inner = INVERSES[expression.call][place](value, ...constants, ...Object.values(expression.keywords));
    return undo(expression.arguments[place], inner);
  }

  // A prediction in the response's own units. An interval across a pole, as 1/y has at zero, has no far end.
  function inOwnUnits({ expression, shifts }, { prediction, lower, upper }) {
    const [first, middle, last] = [lower, (lower + upper) / 2, upper].map((value) => undo(expression, value));
    const [low, high] = [Math.min(first, last), Math.max(first, last)];
    const isBroken = middle < low || middle > high;
    return {
      prediction: shifts.reduce((total, shift) => total + undo(expression, prediction + shift), 0) / shifts.length,
      lower: isBroken ? high : low,
      upper: isBroken ? Infinity : high,
    };
  }

  function interpolated(x, xs, ys) {
    const k = xs.findLastIndex((knot) => knot <= x);
    if (k < 0 || k === xs.length - 1) return ys[Math.max(k, 0)];
    return ys[k] + ((ys[k + 1] - ys[k]) * (x - xs[k])) / (xs[k + 1] - xs[k]);
  }

  function spreadFactor({ column, knots, levels, factors, otherwise }, row) {
    const value = row.get(column);
    if (isMissing(value)) return otherwise;
    return levels.length ? (factors[levels.indexOf(levelName(value))] ?? otherwise) : interpolated(value, knots, factors);
  }

  // `multiples` say where the interval ends, as the intervals' own method of that name gives them.
  const BOUNDS = {
    calibrated({ knots, shifts, scales, roots, spreads, gaps, piles }, multiples, fitted, x, row) {
      const centre = roots ? Math.sqrt(fitted + roots[0]) : fitted;
      const size = spreads.reduce((product, spread) => product * spreadFactor(spread, row), interpolated(centre, knots, scales));
      const filling = Math.sqrt(Object.entries(gaps).reduce((total, [name, variance]) => total + isMissing(row.get(name)) * variance, 0));
      const middle = centre + interpolated(centre, knots, shifts);
      const [[lower, upper], [onlyLower, onlyUpper]] = multiples.map(([low, high, normal]) => [
        Math.min(middle - Math.hypot(low * size, normal * filling), centre),
        Math.max(middle + Math.hypot(high * size, normal * filling), centre),
      ]);
      if (roots) {
        const [least, most] = [Math.ceil(Math.max(lower, 0) ** 2 - roots[1]), Math.floor(upper ** 2 - roots[1])];
        return [Math.min(least, Math.floor(fitted)) + 0, Math.max(most, Math.ceil(fitted))];
      }
      const [atFloor, atCeiling] = [lower <= ends(piles)[0], upper >= ends(piles)[1]];
      return [atCeiling && !atFloor ? onlyLower : lower, atFloor && !atCeiling ? onlyUpper : upper];
    },
    normal({ sigma, centre, factor }, multiples, fitted, x) {
      const shifted = [1, ...x.map((value, k) => value - centre[k])];
      const scale = Math.hypot(sigma, ...factor.map((row) => dot(row, shifted)));
      return multiples.map((multiple) => fitted + multiple * scale);
    },
  };

  const MEANS = { gaussian: (eta) => eta, binomial: (eta) => 1 / (1 + Math.exp(-eta)), poisson: Math.exp, negbin: Math.exp };

  function isFar({ centre, scales, components, spreads, rest }, radius, values) {
    const scaled = values.map((value, k) => (value - centre[k]) / scales[k]);
    const scores = components.map((component) => dot(component, scaled));
    const off = Math.sqrt(Math.max(dot(scaled, scaled) - dot(scores, scores), 0));
    return Math.hypot(...scores.map((score, k) => score / spreads[k]), off / rest) > radius;
  }

  function doubts({ columns, low, high, response, cloud, radius }, row, prediction) {
    const values = columns.map((column) => row.get(column));
    const outside = columns.filter((_, k) => values[k] < low[k] || values[k] > high[k]);
    const [least, most] = ends(response);
    const beyond = Math.abs(prediction - clip(prediction, least, most)) > 1e-9 * (most - least);
    return { outside, unusual: !outside.length && cloud !== null && isFar(cloud, radius, values), beyond };
  }

  // `given` is a Map from each input's name to its value.
  function predict(model, given, multiples) {
    const row = new Map(given);
    for (const step of model.steps) STEPS[step.kind](step, row);
    const x = model.terms.flatMap((term) => termColumns(model, term, row));
    const offset = model.offsets.reduce((total, expression) => total + evaluate(expression, given), 0);
    const linear = (model.intercept ?? 0) + dot(x, model.terms.flatMap((term) => term.coefficients));
    const eta = (Number.isFinite(linear) ? clip(linear, ...ends(model.limits)) : NaN) + offset;
    const possible = ends(model.back ? [] : model.bounds);
    const prediction = Number.isFinite(eta) ? clip(MEANS[model.family.name](eta), ...possible) : NaN;
    const { intervals } = model;
    const [lower, upper] = intervals ? BOUNDS[intervals.kind](intervals, multiples, prediction, x, given) : [NaN, NaN];
    const fitted = { prediction, lower, upper };
    const unheld = Object.entries(model.back ? inOwnUnits(model.back, fitted) : fitted);
    const own = Object.fromEntries(unheld.map(([name, value]) => [name, clip(value, ...ends(model.bounds))]));
    const shown = model.back && !model.predicts_back ? { ...fitted, original: own } : own;
    return { ...shown, ...doubts(model.domain, given, own.prediction) };
  }

  return { predict, isMissing, FUNCTIONS, STEPS, INVERSES, BOUNDS, MEANS };
})();
