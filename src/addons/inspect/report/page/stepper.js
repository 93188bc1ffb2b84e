// Steps through a trace, drawing the traced frames of the thread that took each step.

/** Lets a long name wrap between its words. */
const breakable = name => name.split(/(?<=[a-z_])(?=[A-Z])/).map(word => [word, html("wbr", {})]);

function addStepper({ details, methods }) {
  const SHOWN_FRAMES = 6;
  const steps = [], newest = new Map();
  for (const [[thread, threadName], depth, method, offset, event, text, slots] of details.steps) {
    const frames = newest.get(thread) ?? newest.set(thread, []).get(thread);
    const previous = event === "Pushed" ? null : frames[depth];
    const step = { threadName, method, offset, event, text, previous, caller: frames[depth - 1], slots: slots ?? previous.slots };
    steps.push(frames[depth] = step);
  }

  /** A `long` or `double` gets one box that is two slots tall. */
  function drawSlots(slots, before, length) {
    const rows = [];
    for (let index = 0; index < length; index += slots[index]?.[1] ?? 1) {
      const [value, width, name] = slots[index] ?? [];
      const changed = value && before && value !== before[index]?.[0];
      const box = html("div", { class: `value${width === 2 ? " wide" : ""}${changed ? " current" : ""}` }, value ?? "");
      rows.push([span("name soft", breakable(`${name ?? ""} ${index}`)), box]);
    }
    return rows;
  }

  function drawFrame({ method, offset, previous, slots: [stack, locals] }, index) {
    const before = index === 0 && previous ? previous.slots : [];
    const operands = drawSlots(stack, before[0], details.bytecode[method].max_stack).reverse();
    return div("frame", div("", methodLink(methods[method]), span("soft", ` at ${offset}`)), div("pair",
      div("", heading("Local slots"), div("slots", drawSlots(locals, before[1], locals.length))),
      div("", heading("Operand stack"), div("slots", operands))));
  }

  const code = html("div", { class: "mono scroll", tabindex: 0, "aria-label": "Bytecode" }), stack = div(""), caption = div("event mono"), position = span("soft position");
  function show(index) {
    slider.value = index;
    const step = steps[slider.value], frames = [];
    for (let frame = step; frame && frames.length < SHOWN_FRAMES; frame = frame.caller) frames.push(frame);
    const line = ([offset, text]) =>
      div(`instruction${offset === step.offset && step.event !== "Pushed" ? " current" : ""}`, span("soft", `${offset}: `.padStart(6)), text);
    code.replaceChildren(div("", details.bytecode[step.method].instructions.map(line)));
    code.scrollTop = (code.querySelector(".current")?.offsetTop ?? 0) - code.clientHeight / 2;
    // The arrow keys would go with the link that had the focus.
    if (stack.contains(document.activeElement)) section.focus({ preventScroll: true });
    stack.replaceChildren(...frames.map(drawFrame), frames.at(-1).caller ? span("soft", "and older frames") : "");
    const lead = { Pushed: "A frame is pushed for", Ran: "After", Calls: "The call", Received: "On the stack:" }[step.event];
    caption.replaceChildren(span("soft", `${lead ?? "The method"} `), html("b", {}, step.text));
    position.textContent = `step ${count(+slider.value + 1)} of ${count(steps.length)}, thread ${step.threadName}`;
  }

  const slider = html("input",
    { type: "range", "aria-label": "Step", min: 0, max: steps.length - 1, oninput: () => show(+slider.value) });
  const move = by => show(+slider.value + by);
  function onkeydown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    move(by);
  }
  const section = addSection("stepper", "Stepper", "The traced frames, newest first. Click anywhere here, and the left and right arrow keys step.",
    div("row", button("Back", () => move(-1)), button("Step", () => move(1)), slider, position),
    steps.length < details.step_count && html("p", { class: "why" },
      `The page holds the first ${count(steps.length)} of the trace's ${count(details.step_count)} steps.`),
    caption, div("pair", code, stack));
  fill(section, { tabindex: -1, onkeydown }, []);
  show(0);
}
