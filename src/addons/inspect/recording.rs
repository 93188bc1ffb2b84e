//! What `--report` and `--profile` remember of a run.
//!
//! Methods are kept by name, so that they can be unloaded. However long the run, the call tree, the timeline and the
//! lists of events stay within fixed limits. Times are microseconds since the recording began.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::execution::hooks::Compilation;
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};
use crate::objects::thread::Frame;

const MOST_NODES: usize = 200_000;
const MOST_EVENTS: usize = 20_000;
const MOST_SLICES: usize = 1024;
/// Frames further from the root are charged to the last that is kept.
const DEEPEST: usize = 256;

static RECORDING: OnceLock<Mutex<Recording>> = OnceLock::new();

/// What a thread was doing when it was sampled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Activity {
    Interpreted,
    Compiled,
    Native,
    Compiling,
    Collecting,
    Loading,
}

impl Activity {
    pub const NAMES: [&str; 6] = ["interpreted", "compiled", "native", "compiling", "collecting", "loading classes"];

    fn of(frame: Frame) -> Self {
        if frame.method.runs_natively() {
            Self::Native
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

pub struct Method {
    pub name: String,
    /// While it was on top of the stack.
    pub own: Times,
    /// While it was anywhere on the stack.
    pub total: u64,
    /// The last sample that added to `total`.
    seen: u64,
}

/// A frame of the call tree. The root is the first, and every parent precedes its children.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub parent: u32,
    pub method: MethodId,
    pub activity: Activity,
}

pub struct Recording {
    pub started: Instant,
    pub methods: Vec<Method>,
    ids: HashMap<MethodRef, MethodId>,
    samples: u64,
    /// Each with the time spent on top of the stack.
    pub nodes: Vec<(Node, u64)>,
    node_ids: HashMap<Node, u32>,
    /// Slices of the run, each `slice_width` long.
    pub timeline: Vec<Times>,
    pub slice_width: u64,
    pub compilations: Vec<Value>,
    pub collections: Vec<Value>,
    pub steps: Vec<Value>,
    /// Whether any list of events has reached its limit.
    pub cut_short: bool,
    /// The instructions of each method in `steps`.
    pub bytecode: HashMap<MethodId, Value>,
    /// The newest code of each method.
    pub code: HashMap<MethodRef, Compilation>,
    /// The receivers and targets that made a call site megamorphic, which its cache has since dropped.
    pub overflows: HashMap<(MethodRef, u16), Value>,
}

/// Returns when the recording began.
pub fn start() -> Instant {
    RECORDING.get_or_init(|| Mutex::new(Recording::new())).lock().started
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

/// Receivers and their targets, as the report shows them.
pub fn describe_receivers(receivers: impl Iterator<Item = (ClassRef, MethodRef)>) -> Value {
    receivers.map(|(class, target)| json!([class.to_string(), target.class.to_string()])).collect()
}

impl Method {
    fn new(name: String) -> Self {
        Self { name, own: Times::default(), total: 0, seen: 0 }
    }
}

impl Recording {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            methods: Activity::NAMES.iter().map(|name| Method::new(format!("[{name}]"))).collect(),
            ids: HashMap::new(),
            samples: 0,
            nodes: vec![(Node { parent: 0, method: 0, activity: Activity::Native }, 0)],
            node_ids: HashMap::new(),
            timeline: Vec::new(),
            slice_width: 1000,
            compilations: Vec::new(),
            collections: Vec::new(),
            steps: Vec::new(),
            cut_short: false,
            bytecode: HashMap::new(),
            code: HashMap::new(),
            overflows: HashMap::new(),
        }
    }

    pub fn now(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }

    pub fn id(&mut self, method: MethodRef) -> MethodId {
        *self.ids.entry(method).or_insert_with(|| {
            self.methods.push(Method::new(method.to_string()));
            self.methods.len() as MethodId - 1
        })
    }

    /// What has been sampled of a method, if the recording has met it.
    pub fn find(&self, method: MethodRef) -> Option<&Method> {
        self.ids.get(&method).map(|&id| &self.methods[id as usize])
    }

    pub fn forget(&mut self, is_dead: impl Fn(StorageRef) -> bool) {
        let lives = |method: &MethodRef| !is_dead(method.class.storage);
        self.ids.retain(|method, _| lives(method));
        self.code.retain(|method, _| lives(method));
        self.overflows.retain(|(method, _), _| lives(method));
    }

    /// `frames` come newest first.
    pub fn add_sample(&mut self, frames: impl Iterator<Item = Frame>, work: Option<Activity>, end: u64, micros: u32) {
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
        let mut parent = 0;
        for &(method, activity) in stack.iter().rev().take(DEEPEST) {
            let Some(child) = self.node_id(Node { parent, method, activity }) else { break };
            parent = child;
        }
        self.nodes[parent as usize].1 += micros;
        self.add_to_timeline(end, activity, micros);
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

    pub fn add_compilation(&mut self, mut compilation: Compilation) {
        compilation.compiled.annotations.shrink_to_fit();
        compilation.graphs.clear();
        let Compilation { method, trigger, time, ref compiled, .. } = compilation;
        let end = self.now();
        let id = self.id(method);
        let micros = time.as_micros() as u64;
        let event =
            || json!([end.saturating_sub(micros), micros, id, trigger, compiled.bytecode_bytes, compiled.code.len()]);
        self.cut_short |= !push(&mut self.compilations, event);
        self.code.insert(method, compilation);
    }

    pub fn add_collection(&mut self, full: bool, reason: &str, pause: Duration, [before, after, capacity]: [usize; 3]) {
        let end = self.now();
        let micros = pause.as_micros() as u64;
        let event = || json!([end.saturating_sub(micros), micros, full, reason, before, after, capacity]);
        self.cut_short |= !push(&mut self.collections, event);
    }

    pub fn add_step(&mut self, step: impl FnOnce() -> Value) {
        self.cut_short |= !push(&mut self.steps, step);
    }

    pub fn add_overflow(&mut self, call: (MethodRef, u16), receivers: &[(ClassRef, MethodRef)]) {
        self.overflows.insert(call, describe_receivers(receivers.iter().copied()));
    }
}

/// Returns whether there was room.
fn push(events: &mut Vec<Value>, event: impl FnOnce() -> Value) -> bool {
    let has_room = events.len() < MOST_EVENTS;
    if has_room {
        events.push(event());
    }
    has_room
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
