//! Verification by type checking (JVMS §4.10.1): one pass, which checks each transfer of control against a declared
//! frame.

use super::class::Class;
use super::machine::mark;
use super::stack_map::{Declared, StackMap};
use super::types::Type;
use super::{Machine, Verdict, reject};
use crate::Instruction;

/// What a slot on the operand stack costs at each block boundary, for the copy that flow analysis will keep.
const STEPS_PER_OPERAND: usize = 8;

pub(super) fn check(machine: &mut Machine) -> Verdict {
    check_variable_ranges(machine)?;
    let map = StackMap::read(machine)?;
    let code = machine.body.code;
    let has_handlers = code.handlers().len() > 0;
    let mut frames = map.frames();
    let mut declared = frames.next();
    let (mut bci, mut falls_in) = (0, true);
    while usize::from(bci) < code.bytecode.len() {
        machine.bci = bci;
        if let Some(frame) = declared.filter(|frame| frame.bci == bci) {
            if falls_in {
                check_transfer(machine, frame)?;
            }
            load_declared_frame(machine, frame)?;
            declared = frames.next();
        } else if !falls_in {
            reject!("Expecting a stackmap frame after an unconditional transfer");
        }
        if has_handlers && (machine.locals_changed || machine.is_marked(bci, mark::RANGE_EDGE)) {
            check_handlers(machine, &map, machine.frame.this_uninitialized)?;
        }

        let was_uninitialized = machine.frame.this_uninitialized;
        let (instruction, next) = Instruction::decode(code.bytecode, bci);
        if usize::from(next) == code.bytecode.len()
            && matches!(instruction, Instruction::Switch(switch) if switch.cases().len() == 0)
        {
            // The specification allows it, but HotSpot does not.
            reject!("Bad instruction: an empty lookupswitch ends the code");
        }
        let constructed = machine.execute(instruction)?;
        if constructed && has_handlers && machine.locals_changed {
            check_handlers(machine, &map, was_uninitialized)?;
            machine.locals_changed = true;
        }
        instruction.try_for_each_target(|target| check_transfer(machine, map.at(target)?))?;
        bci = next;
        falls_in = instruction.falls_through();
    }
    if falls_in {
        reject!("Control flow falls through code end");
    }
    Ok(())
}

fn check_variable_ranges(machine: &Machine) -> Verdict {
    let mut variables = machine.body.code.local_variables(machine.class.pool);
    let is_boundary = |bci: u16| machine.is_marked(bci, mark::BOUNDARY);
    if variables.all(|variable| is_boundary(variable.start) && is_boundary(variable.start + variable.length)) {
        return Ok(());
    }
    Err(machine.table_error("Illegal local variable table range"))
}

fn load_declared_frame(machine: &mut Machine, declared: Declared) -> Verdict {
    let frame = &mut machine.frame;
    declared.locals.clone_into(&mut frame.locals);
    declared.stack.clone_into(&mut frame.stack);
    frame.this_uninitialized = declared.this_uninitialized;
    machine.locals_changed = true;
    machine.class.charge(declared.locals.len() / 8)
}

fn check_transfer(machine: &mut Machine, target: Declared) -> Verdict {
    let frame = &machine.frame;
    let source = Declared {
        bci: machine.bci,
        this_uninitialized: frame.this_uninitialized,
        locals: &frame.locals,
        stack: &frame.stack,
    };
    check_frame(&mut machine.class, source, target)
}

fn check_handlers(machine: &mut Machine, map: &StackMap, this_uninitialized: bool) -> Verdict {
    let (bci, handlers) = (machine.bci, machine.body.code.handlers());
    machine.locals_changed = false;
    machine.class.charge(handlers.len() + STEPS_PER_OPERAND * machine.frame.stack.len())?;
    for row in handlers.filter(|row| row.covers(bci)) {
        let stack = &[machine.caught(row.catch_type)];
        let source = Declared { bci, this_uninitialized, locals: &machine.frame.locals, stack };
        check_frame(&mut machine.class, source, map.at(row.handler)?)?;
    }
    Ok(())
}

fn check_frame(class: &mut Class, source: Declared, target: Declared) -> Verdict {
    let bci = target.bci;
    if source.stack.len() != target.stack.len() {
        reject!("Inconsistent stackmap frames at branch target {bci}: the operand stacks differ in size");
    }
    if source.this_uninitialized && !target.this_uninitialized {
        reject!("Inconsistent stackmap frames at branch target {bci}: 'this' is not yet initialized");
    }
    class.charge(STEPS_PER_OPERAND * (1 + target.stack.len()) + target.locals.len() / 8)?;
    for (part, found, wanted) in [("locals", source.locals, target.locals), ("stack", source.stack, target.stack)] {
        if found.get(..wanted.len()).is_some_and(|found| is_plainly_assignable(found, wanted)) {
            continue;
        }
        class.charge(2 * wanted.len())?;
        for (slot, &wanted) in wanted.iter().enumerate() {
            let found = found.get(slot).copied().unwrap_or(Type::TOP);
            if !class.is_assignable(found, wanted)? {
                let (found, wanted) = (class.describe(found), class.describe(wanted));
                reject!(
                    "Inconsistent stackmap frames at branch target {bci}: {found} in {part}[{slot}] is not assignable to {wanted}"
                );
            }
        }
    }
    Ok(())
}

/// The usual case, in a form that vectorises.
fn is_plainly_assignable(found: &[Type], wanted: &[Type]) -> bool {
    found.iter().zip(wanted).fold(true, |all, (&found, &wanted)| all & ((found == wanted) | (wanted == Type::TOP)))
}
