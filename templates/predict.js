// Runs a lowered model (modelsel/export/nodes.py) on one row. A missing value is NaN.
// This is a var, as a notebook may run it twice.
var modelselModel = (() => {
  "use strict";

  const isMissing = (value) => value == null || Number.isNaN(value);
  const condition = (holds) => ([a, b]) => (isMissing(a) || isMissing(b) ? NaN : Number(holds(a, b)));

  const OPERATIONS = {
    ...Object.fromEntries(["abs", "ceil", "cos", "exp", "floor", "sin", "sqrt", "tan"].map((f) => [f, ([x]) => Math[f](x) + 0])),
    number: (_, value) => value ?? NaN,
    text: (_, value) => value,
    ln: ([x]) => Math.log(x),
    "+": ([a, b]) => a + b,
    "-": ([a, b]) => a - b,
    "*": ([a, b]) => a * b,
    "/": ([a, b]) => a / b,
    "^": ([a, b]) => a ** b,
    mod: ([a, b]) => (a % b && a < 0 !== b < 0 ? (a % b) + b : a % b),
    and: condition((a, b) => a !== 0 && b !== 0),
    or: condition((a, b) => a !== 0 || b !== 0),
    "<": condition((a, b) => a < b),
    "<=": condition((a, b) => a <= b),
    ">": condition((a, b) => a > b),
    ">=": condition((a, b) => a >= b),
    "==": condition((a, b) => a === b),
    "!=": condition((a, b) => a !== b),
    missing: ([x]) => Number(isMissing(x)),
    if: ([test, yes, no]) => (isMissing(test) ? NaN : test ? yes : no),
    clip: ([x], low, high) => Math.min(Math.max(x, low ?? -Infinity), high ?? Infinity),
    sum: (values, start, weights) => values.reduce((total, value, k) => total + value * weights[k], start),
    lookup: ([x], keys, values, otherwise) => (isMissing(x) ? NaN : (values[keys.indexOf(x)] ?? otherwise ?? NaN)),
    pieces([x], breaks, origins, coefficients) {
      const k = breaks.filter((edge) => edge <= x).length;
      return coefficients[k].reduceRight((total, c) => total * (x - origins[k]) + c, 0);
    },
  };

  // `row` is a Map from each input's name to its value.
  function predict({ steps, outputs }, row) {
    const values = [];
    for (const [operation, places, ...constants] of steps) {
      const given = places.map((place) => values[place]);
      values.push(operation === "column" ? (row.get(constants[0]) ?? NaN) : OPERATIONS[operation](given, ...constants));
    }
    return Object.fromEntries(Object.entries(outputs).map(([name, place]) => [name, values[place]]));
  }

  return { predict, isMissing };
})();
