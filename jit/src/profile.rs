//! The counters that profiling code keeps for the optimiser, and where each lies among a method's 32-bit words.
//!
//! Threads count without atomic instructions, so they may lose a count. Nothing relies on a count for correctness.

use rvm_classfile::{Code, Instruction, InvokeKind};

/// Falls with each call and iteration. Below zero, the code tells the VM.
pub const COUNTDOWN: usize = 0;
pub const INVOCATIONS: usize = 1;
const HEADER_WORDS: u32 = 2;

/// What a call takes off the countdown. An iteration takes one.
pub const CALL_WEIGHT: u32 = 4;

/// A site that records classes has this many pairs of a class and a count, then the count of other classes, then that
/// of nulls.
pub const CLASS_ROWS: usize = 8;
pub const OTHER_CLASSES: usize = 2 * CLASS_ROWS;
pub const NULLS: usize = OTHER_CLASSES + 1;

/// What is counted at an offset. One offset may have one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// One word: how often the handler has been entered.
    Handler,
    /// Two words: how often the header has been reached, and how often from within its loop.
    Loop,
    /// Two words: how often the branch has been taken, and not taken.
    Branch,
    /// A word for each of [`switch_targets`].
    Switch,
    /// The classes of a receiver, of a tested object, or of the array that an `aastore` writes.
    Classes,
}

/// The layout of one method's counters, which follows from its bytecode alone.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// In order, each with its first word.
    sites: Vec<((u16, Event), u32)>,
    pub words: u32,
}

/// The distinct targets of a switch, in order.
pub fn switch_targets(switch: &rvm_classfile::Switch<'_>) -> Vec<u16> {
    let mut targets: Vec<u16> = switch.cases().map(|(_, target)| target).chain([switch.default()]).collect();
    targets.sort_unstable();
    targets.dedup();
    targets
}

impl Layout {
    pub fn of(code: &Code<'_>) -> Self {
        use Instruction::*;
        let mut sites: Vec<((u16, Event), u32)> =
            code.handlers().map(|row| ((row.handler, Event::Handler), 1)).collect();
        for (bci, instruction) in code.instructions() {
            instruction.for_each_target(|target| sites.extend((target <= bci).then_some(((target, Event::Loop), 2))));
            let (event, words) = match instruction {
                If(..) | IfCompare(..) | IfNull(..) | IfSame(..) => (Event::Branch, 2),
                Switch(switch) => (Event::Switch, switch_targets(&switch).len()),
                Invoke(InvokeKind::Virtual | InvokeKind::Interface, _)
                | CheckCast(_)
                | InstanceOf(_)
                | ArrayStore(rvm_classfile::FieldType::Reference) => (Event::Classes, NULLS + 1),
                _ => continue,
            };
            sites.push(((bci, event), words as u32));
        }
        sites.sort_unstable();
        sites.dedup();
        let mut words = HEADER_WORDS;
        for (_, size) in &mut sites {
            words += *size;
            *size = words - *size;
        }
        Self { sites, words }
    }

    /// The first word of a site.
    pub fn find(&self, bci: u16, event: Event) -> Option<usize> {
        let index = self.sites.binary_search_by_key(&(bci, event), |&(site, _)| site).ok()?;
        Some(self.sites[index].1 as usize)
    }

    /// Every word that holds a class or zero. Its count follows it.
    pub fn class_words(&self) -> impl Iterator<Item = usize> {
        let sites = self.sites.iter().filter(|((_, event), _)| *event == Event::Classes);
        sites.flat_map(|&(_, first)| (0..CLASS_ROWS).map(move |row| first as usize + 2 * row))
    }
}
