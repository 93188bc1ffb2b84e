// Steps through a trace, drawing the traced frames of the thread that took each step.

function addStepper({ details, names }) {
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
    const boxes = [];
    for (let index = 0; index < length; index += slots[index]?.[1] ?? 1) {
      const [value, width, name] = slots[index] ?? [];
      const changed = value && before && value !== before[index]?.[0];
      const box = html("div", { class: `clip${width === 2 ? " wide" : ""}${changed ? " current" : ""}`, tip: value }, value ?? "");
      boxes.push(div("slot", span("soft clip", `${name ?? ""} ${index}`), box));
    }
    return boxes;
  }

  function drawFrame({ method, offset, previous, slots: [stack, locals] }, index) {
    const before = index === 0 && previous ? previous.slots : [];
    return div("frame", div("clip", html("b", {}, names[method]), span("soft", ` at ${offset}`)), div("pair",
      div("", html("h3", {}, "Local slots"), drawSlots(locals, before[1], locals.length)),
      div("operands", html("h3", {}, "Operand stack"), drawSlots(stack, before[0], details.bytecode[method].max_stack).reverse())));
  }

  const code = div("listing scroll"), stack = div(""), caption = div("event mono"), position = span("soft");
  function show(index) {
    slider.value = index;
    const step = steps[slider.value], frames = [];
    for (let frame = step; frame && frames.length < SHOWN_FRAMES; frame = frame.caller) frames.push(frame);
    const line = ([offset, text]) =>
      div(`clip instruction${offset === step.offset && step.event !== "Pushed" ? " current" : ""}`, span("soft", `${offset}: `.padStart(6)), text);
    code.replaceChildren(div("", details.bytecode[step.method].instructions.map(line)));
    code.scrollTop = (code.querySelector(".current")?.offsetTop ?? 0) - code.clientHeight / 2;
    stack.replaceChildren(...frames.map(drawFrame), frames.at(-1).caller ? span("soft", "and older frames") : "");
    const lead = { Pushed: "A frame is pushed for", Ran: "After", Calls: "The call", Received: "On the stack:" }[step.event];
    caption.replaceChildren(span("soft", `${lead ?? "The method"} `), html("b", {}, step.text));
    position.textContent = `step ${count(+slider.value + 1)} of ${count(steps.length)}, thread ${step.threadName}`;
  }

  const slider = html("input",
    { type: "range", "aria-label": "Step", min: 0, max: steps.length - 1, oninput: () => show(+slider.value) });
  const move = (label, by) => html("button", { onclick: () => show(+slider.value + by) }, label);
  addSection("stepper", "Stepper", "The traced frames, newest first. With the slider in focus, arrow keys step.",
    div("row", move("Back", -1), move("Step", 1), slider, position), caption, div("pair", code, stack));
  show(0);
}
