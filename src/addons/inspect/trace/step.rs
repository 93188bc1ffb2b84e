//! One step of a trace, as text for the terminal and as data for the report.

use rvm_classfile::{Body, spell};
use serde_json::{Value, json};

use super::slots::{Content, Slots};
use crate::addons::inspect::recording::Recording;
use crate::addons::inspect::views;
use crate::base::output::Style::{Accent, Alarm, Faint, Strong};
use crate::base::output::{paint, printable};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Thread;

/// Deeper frames share a margin, and show their depth as a number.
const DEEPEST_MARGIN: usize = 16;
const INSTRUCTION_WIDTH: usize = 22;
const STACK_WIDTH: usize = 26;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Pushed,
    Ran,
    Calls,
    /// A result or an exception has arrived on the operand stack.
    Received,
    Threw,
    Popped,
}

pub struct Step<'a> {
    pub thread: String,
    /// The number of traced frames below this one.
    pub depth: usize,
    pub method: MethodRef,
    pub bci: u16,
    pub event: Event,
    pub text: String,
    pub slots: Option<&'a Slots>,
}

impl Step<'_> {
    pub fn lines(&self) -> String {
        let mut margin = if self.thread == "main" { String::new() } else { format!("[{}] ", self.thread) };
        margin += &"│ ".repeat(self.depth.min(DEEPEST_MARGIN));
        if self.depth > DEEPEST_MARGIN {
            margin += &format!("{} ", self.depth);
        }
        let line = |edge: char, rest: String| format!("{} {rest}\n", paint(Faint, format_args!("{margin}{edge}")));
        let text = &self.text;
        match self.event {
            Event::Pushed => line('┌', paint(Strong, text)) + &line('│', self.row("", "entry")),
            Event::Ran => line('│', self.row(&format!("{}:", self.bci), text)),
            Event::Calls => line('│', format!("     {}", paint(Accent, text))),
            Event::Received => line('│', self.row("", text)),
            Event::Threw => line('│', format!("     {}", paint(Alarm, text))),
            Event::Popped => line('└', paint(Strong, text)),
        }
    }

    /// `javap`'s comment goes last, where its length does not disturb the columns.
    fn row(&self, offset: &str, text: &str) -> String {
        let (instruction, comment) = text.split_at(text.find(" // ").unwrap_or(text.len()));
        let columns = self.slots.map(|Slots { stack, locals }| {
            let stack = format!("[{}]", Vec::from_iter(stack.iter().flatten().map(Content::to_string)).join(", "));
            let locals = locals.iter().enumerate().filter_map(|(slot, content)| {
                let content = content.as_ref()?;
                Some(match &content.name {
                    Some(name) => format!("{slot} {name}: {content}"),
                    None => format!("{slot}: {content}"),
                })
            });
            printable(format_args!("stack {stack:STACK_WIDTH$} locals [{}]", Vec::from_iter(locals).join(", ")))
        });
        let row = format!("{offset:>4} {instruction:INSTRUCTION_WIDTH$} {}", columns.unwrap_or_default());
        format!("{}{}", row.trim_end(), paint(Faint, comment))
    }

    pub fn record(&self, recording: &mut Recording, thread: &Thread, body: &Body<'_>) {
        if views().report.is_none() {
            return;
        }
        let id = recording.id(self.method);
        recording.bytecode.entry(id).or_insert_with(|| {
            let instructions = Vec::from_iter(body.code.instructions().map(|(bci, _)| (bci, spell(body, bci))));
            json!({ "instructions": instructions, "max_stack": body.code.max_stack })
        });
        let list = |slots: &[Option<Content>]| -> Value {
            slots.iter().map(|slot| json!(slot.as_ref().map(|it| (&it.value, it.slots, &it.name)))).collect()
        };
        recording.add_step(|| {
            let slots = self.slots.map(|slots| [list(&slots.stack), list(&slots.locals)]);
            // Threads may share a name.
            let thread = (std::ptr::from_ref(thread) as usize, &self.thread);
            json!([thread, self.depth, id, self.bci, format!("{:?}", self.event), self.text, slots])
        });
    }
}
