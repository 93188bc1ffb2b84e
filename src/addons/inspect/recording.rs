//! What `--report` and `--profile` remember of a run.
//!
//! Methods are kept by name, so that they can be unloaded. However long the run, the call tree, the timeline and the
//! lists of collections and steps stay within fixed limits. Times are in microseconds. The timeline begins with the
//! program, and events are stamped with [`uptime`].

use std::sync::OnceLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_abi::sites::Reason;
use serde_json::Value;

use super::collections::Collections;
use super::decisions::Decisions;
use super::history::{Change, Event, Place};
use super::is_past_boot;
use super::versions::Versions;
use crate::base::counters;
use crate::execution::hooks::{Compilation, Setback, Tier};
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};
use crate::objects::thread::Frame;

const MOST_NODES: usize = 200_000;
const MOST_STEPS: usize = 20_000;
const MOST_THREADS: usize = 1000;
const MOST_SLICES: usize = 1024;
/// Of deoptimisations with one cause. Each frame of a deep recursion may have its own.
const MOST_REPEATS: u32 = 64;
/// Frames further from the root are charged to the last that is kept.
const DEEPEST: usize = 256;

static RECORDING: OnceLock<Mutex<Recording>> = OnceLock::new();

/// What a thread was doing when it was sampled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Activity {
    Interpreted,
    /// In the templates' code, with or without counters.
    Compiled,
    Optimised,
    Native,
    Compiling,
    Collecting,
    Loading,
}

impl Activity {
    pub const NAMES: [&str; 7] =
        ["interpreted", "compiled", "optimised", "native", "compiling", "collecting", "loading classes"];

    fn of(frame: Frame) -> Self {
        if frame.method.runs_natively() {
            Self::Native
        } else if frame.is_optimised() {
            Self::Optimised
        } else if frame.is_interpreted() {
            Self::Interpreted
        } else {
            Self::Compiled
        }
    }
}

/// Microseconds, by [`Activity`].
pub type Times = [u64; Activity::NAMES.len()];

/// An index into [`Recording::methods`], which begins with an entry for each [`Activity`].
pub type MethodId = u32;

/// The class of each receiver at a call site, and that of the method which it selects.
pub type Receivers = Vec<(String, String)>;

pub struct Method {
    pub name: String,
    pub is_native: bool,
    /// While it was on top of the stack.
    pub own: Times,
    /// While it was anywhere on the stack.
    pub total: u64,
    /// The last sample that added to `total`.
    seen: u64,
}

/// A frame of the call tree. The root is the first, its children stand for threads, and every parent precedes its
/// children.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub parent: u32,
    pub method: MethodId,
    pub activity: Activity,
}

/// The optimised method, the guess, and the method and offset of the instruction that it was about.
type Cause = (MethodId, Reason, MethodId, u16);

const ROOT: Node = Node { parent: 0, method: 0, activity: Activity::Native };

pub struct Recording {
    /// The uptime at which the program started.
    pub boot: Option<u64>,
    pub methods: Vec<Method>,
    ids: HashMap<MethodRef, MethodId>,
    pub unloaded: Vec<MethodId>,
    samples: u64,
    /// Each with the time spent on top of the stack.
    pub nodes: Vec<(Node, u64)>,
    node_ids: HashMap<Node, u32>,
    /// The node for each name of a thread.
    pub threads: HashMap<String, u32>,
    /// Slices of the run, each `slice_width` long.
    pub timeline: Vec<Times>,
    pub slice_width: u64,
    pub history: Vec<Event>,
    /// How many deoptimisations of each cause the history lists, and the index of the last.
    repeats: HashMap<Cause, (u32, usize)>,
    pub collections: Collections,
    /// The exception that ended the main thread.
    pub uncaught: Option<String>,
    /// The first of the trace's `step_count` steps.
    pub steps: Vec<Value>,
    pub step_count: u64,
    /// The instructions of each method in `steps`.
    pub bytecode: HashMap<MethodId, Value>,
    pub code: Versions,
    /// For each optimised compilation.
    pub decisions: Vec<Decisions>,
    /// The receivers and targets that made a call site megamorphic, which its cache has since dropped.
    pub overflows: HashMap<(MethodRef, u16), Receivers>,
}

/// Microseconds since the VM started, which is the log's clock.
pub fn uptime() -> u64 {
    counters::STARTED.elapsed().as_micros() as u64
}

/// Begins to keep events. A method that is compiled during the boot may be hot in the program.
pub fn open() {
    RECORDING.get_or_init(|| Mutex::new(Recording::new()));
}

/// Begins the timeline, and returns the uptime at which it began.
pub fn start() -> u64 {
    *RECORDING.get_or_init(|| Mutex::new(Recording::new())).lock().boot.get_or_insert_with(uptime)
}

#[inline]
pub fn is_on() -> bool {
    RECORDING.get().is_some()
}

/// Runs `action` if there is a recording. It must not reach a safepoint.
#[inline]
pub fn with(action: impl FnOnce(&mut Recording)) {
    if let Some(recording) = RECORDING.get() {
        action(&mut recording.lock());
    }
}

pub fn describe_receivers(receivers: impl Iterator<Item = (ClassRef, MethodRef)>) -> Receivers {
    receivers.map(|(class, target)| (class.to_string(), target.class.to_string())).collect()
}

impl Method {
    fn new(name: String, is_native: bool) -> Self {
        Self { name, is_native, own: Times::default(), total: 0, seen: 0 }
    }
}

impl Recording {
    fn new() -> Self {
        Self {
            boot: None,
            methods: Activity::NAMES.iter().map(|name| Method::new(format!("[{name}]"), true)).collect(),
            ids: HashMap::new(),
            unloaded: Vec::new(),
            samples: 0,
            nodes: vec![(ROOT, 0)],
            node_ids: HashMap::new(),
            threads: HashMap::new(),
            timeline: Vec::new(),
            slice_width: 1000,
            history: Vec::new(),
            repeats: HashMap::new(),
            collections: Collections::new(),
            uncaught: None,
            steps: Vec::new(),
            step_count: 0,
            bytecode: HashMap::new(),
            code: Versions::default(),
            decisions: Vec::new(),
            overflows: HashMap::new(),
        }
    }

    /// The time since the program started.
    pub fn now(&self) -> u64 {
        self.boot.map_or(0, |boot| uptime() - boot)
    }

    pub fn id(&mut self, method: MethodRef) -> MethodId {
        *self.ids.entry(method).or_insert_with(|| {
            self.methods.push(Method::new(method.to_string(), method.runs_natively()));
            self.methods.len() as MethodId - 1
        })
    }

    pub fn place(&mut self, method: MethodRef, bci: u16) -> Place {
        let line = method.body().and_then(|body| body.code.line_number(body.pool, bci));
        Place { method: self.id(method), bci, line }
    }

    /// What has been sampled of a method, if the recording has met it.
    pub fn find(&self, method: MethodRef) -> Option<&Method> {
        self.ids.get(&method).map(|&id| &self.methods[id as usize])
    }

    /// The methods that the recording has met, less those that have been unloaded.
    pub fn loaded_methods(&self) -> impl Iterator<Item = (MethodRef, MethodId)> {
        self.ids.iter().map(|(&method, &id)| (method, id))
    }

    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        let lives = |method: &MethodRef| !is_dead(method.class.storage);
        self.unloaded.extend(self.ids.extract_if(|method, _| !lives(method)).map(|(_, id)| id));
        self.code.forget(&is_dead);
        self.overflows.retain(|(method, _), _| lives(method));
    }

    /// `frames` come newest first.
    pub fn add_sample(
        &mut self,
        thread: String,
        frames: impl Iterator<Item = Frame>,
        work: Option<Activity>,
        end: u64,
        micros: u32,
    ) {
        let mut frames = Vec::from_iter(frames.map(|frame| (frame.method, Activity::of(frame))));
        // Direct recursion would only make the graph tall.
        frames.dedup();
        let mut stack = Vec::from_iter(work.map(|work| (work as MethodId, work)));
        stack.extend(frames.into_iter().map(|(method, activity)| (self.id(method), activity)));
        let Some(&(top, activity)) = stack.first() else { return };
        let micros = u64::from(micros);

        self.samples += 1;
        self.methods[top as usize].own[activity as usize] += micros;
        for &(id, _) in &stack {
            let method = &mut self.methods[id as usize];
            // A method that is on the stack twice is charged once.
            if method.seen != self.samples {
                method.seen = self.samples;
                method.total += micros;
            }
        }
        let mut parent = self.thread_node(thread);
        for &(method, activity) in stack.iter().rev().take(DEEPEST) {
            let Some(child) = self.node_id(Node { parent, method, activity }) else { break };
            parent = child;
        }
        self.nodes[parent as usize].1 += micros;
        self.add_to_timeline(end, activity, micros);
    }

    fn thread_node(&mut self, mut name: String) -> u32 {
        if self.threads.len() >= MOST_THREADS && !self.threads.contains_key(&name) {
            name = "[other threads]".into();
        }
        *self.threads.entry(name).or_insert_with(|| {
            self.nodes.push((ROOT, 0));
            self.nodes.len() as u32 - 1
        })
    }

    fn node_id(&mut self, node: Node) -> Option<u32> {
        if self.nodes.len() >= MOST_NODES {
            return self.node_ids.get(&node).copied();
        }
        Some(*self.node_ids.entry(node).or_insert_with(|| {
            self.nodes.push((node, 0));
            self.nodes.len() as u32 - 1
        }))
    }

    /// Spreads a sample over the slices that it covers, halving the timeline's detail whenever it is full.
    fn add_to_timeline(&mut self, end: u64, activity: Activity, micros: u64) {
        while end / self.slice_width >= MOST_SLICES as u64 {
            let merge = |pair: &[Times]| std::array::from_fn(|index| pair.iter().map(|times| times[index]).sum());
            self.timeline = self.timeline.chunks(2).map(merge).collect();
            self.slice_width *= 2;
        }
        let start = end.saturating_sub(micros);
        let width = self.slice_width;
        self.timeline.resize(self.timeline.len().max((end / width) as usize + 1), Times::default());
        for slice in start / width..=end / width {
            self.timeline[slice as usize][activity as usize] += end.min((slice + 1) * width) - start.max(slice * width);
        }
    }

    /// Returns the event's index in the history.
    pub fn add_event(&mut self, method: MethodRef, at: u64, change: Change) -> usize {
        let method = self.id(method);
        self.history.push(Event { method, at, during_boot: !is_past_boot(), change });
        self.history.len() - 1
    }

    /// Only for `Views::method_compiled`.
    pub fn add_compilation(&mut self, at: u64, compilation: Compilation) {
        let event = self.add_event(compilation.method, at, Change::of(&compilation));
        if compilation.tier == Tier::Optimised {
            // SAFETY: nothing that the compilation names is unloaded during that hook.
            let decisions = unsafe { Decisions::of(&compilation, event, self) };
            self.decisions.push(decisions);
        }
        self.code.add(event, compilation);
    }

    pub fn add_setback(&mut self, method: MethodRef, at: u64, setback: Setback<'_>) {
        let change = match setback {
            Setback::Declined(reason) => Change::Declined { reason: reason.to_string() },
            Setback::Deoptimised { reason, method: inlined, bci } => {
                let cause = (self.id(method), reason, self.id(inlined), bci);
                let (listed, last) = self.repeats.entry(cause).or_default();
                if *listed == MOST_REPEATS {
                    return self.history[*last].change.repeat(at);
                }
                (*listed, *last) = (*listed + 1, self.history.len());
                Change::Deoptimised { reason: reason.description(), place: self.place(inlined, bci), unlisted: None }
            }
            Setback::Retired(reason) => Change::Retired { reason: reason.into() },
        };
        self.add_event(method, at, change);
    }

    pub fn add_step(&mut self, step: impl FnOnce() -> Value) {
        self.step_count += 1;
        if self.steps.len() < MOST_STEPS {
            self.steps.push(step());
        }
    }

    pub fn add_overflow(&mut self, call: (MethodRef, u16), receivers: &[(ClassRef, MethodRef)]) {
        self.overflows.insert(call, describe_receivers(receivers.iter().copied()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_timeline_loses_detail_but_no_time() {
        let mut recording = Recording::new();
        for tick in 1..=10_000 {
            recording.add_to_timeline(tick * 1100, Activity::Compiled, 1100);
        }
        let slices = Vec::from_iter(recording.timeline.iter().map(|times| times[Activity::Compiled as usize]));
        assert_eq!((slices.len(), slices[0], slices.iter().sum::<u64>()), (688, 16_000, 11_000_000));
    }
}
