// Numbers and names, as the page writes them.

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const largest = numbers => numbers.reduce((most, number) => Math.max(most, number), 0);
const count = number => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = share => isNaN(share) ? "–" : `${(100 * share).toFixed(share < 0.1 || share > 0.99 && share < 1 ? 1 : 0)}%`;

function time(micros) {
  if (micros >= 1e6) return `${+(micros / 1e6).toFixed(2)} s`;
  if (micros >= 1e3 || !micros) return `${+(micros / 1e3).toFixed(micros < 1e5 ? 1 : 0)} ms`;
  return `${Math.round(micros)} µs`;
}

/** A moment of the run, with the digits that the log gives it. */
const moment = (micros, digits = 3) => `${(micros / 1e6).toFixed(digits)} s`;

function size(bytes) {
  if (bytes >= 2 ** 20) return `${+(bytes / 2 ** 20).toFixed(1)} MB`;
  return bytes >= 10 * 1024 ? `${Math.round(bytes / 1024)} KB` : `${count(bytes)} bytes`;
}

const withoutPackage = name => name.split(".").pop();

/** `java.lang.Math.max` for `java.lang.Math.max(II)I`. */
const withoutDescriptor = method => method.split("(")[0];

const PRIMITIVES = { B: "byte", C: "char", D: "double", F: "float", I: "int", J: "long", S: "short", Z: "boolean" };

/** `Math.max(int, int)` for `java.lang.Math.max(II)I`. The parameters tell overloads apart. */
function shortName(method) {
  const name = withoutDescriptor(method).split(".").slice(-2).join(".");
  const parameters = method.match(/\(([^(]*)\)[^)]*$/)?.[1];
  if (parameters === undefined) return name;
  const types = [...parameters.matchAll(/(\[*)(?:L([^;]*);|(.))/g)].map(([, dimensions, type, primitive]) =>
    (PRIMITIVES[primitive] ?? type?.split("/").pop()) + "[]".repeat(dimensions.length));
  return `${name}(${types.join(", ")})`;
}

/** Parameters are searched only if the query has a bracket, or "string" would find half of all methods. */
function nameMatches(method, query) {
  const spellings = query.includes("(") ? [method, shortName(method)] : [withoutDescriptor(method)];
  return spellings.some(spelling => spelling.toLowerCase().includes(query));
}
