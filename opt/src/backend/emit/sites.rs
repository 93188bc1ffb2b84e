//! Filling in the table that tells the VM how to read the frame at each site.

use foldhash::HashMap;
use rvm_abi::layout::{FrameShape, Position};
use rvm_abi::sites::{Action, FrameRecord, ObjectOrigin, ObjectRecord, Site, SiteTable, Source};

use super::Job;
use crate::backend::allocate::Location;
use crate::ir::{Contents, Op, StateId, StateObject, Value};

pub struct Sites {
    pub table: SiteTable,
    constants: HashMap<u64, u16>,
    /// By variable, where the current instruction has it.
    locations: Vec<Location>,
    /// By state, its newest record, which the next site will often share.
    records: Vec<Option<u32>>,
}

/// Registers are saved just above the frame.
pub fn word(job: &Job<'_>, location: Location) -> u16 {
    (match location {
        Location::Register(register) => job.frame_size / FrameShape::SLOT as u32 + u32::from(register.0),
        Location::Slot(slot) => job.program.parameter_words + slot,
    }) as u16
}

impl Sites {
    pub fn new(job: &Job<'_>) -> Self {
        Self {
            table: SiteTable { frame_size: job.frame_size, ..SiteTable::default() },
            constants: HashMap::default(),
            locations: vec![Location::Slot(0); job.program.kinds.len()],
            records: vec![None; job.graph.states.len()],
        }
    }

    pub fn constant(&mut self, bits: u64, source: fn(u16) -> Source) -> Source {
        source(*self.constants.entry(bits).or_insert_with(|| {
            self.table.constants.push(bits);
            self.table.constants.len() as u16 - 1
        }))
    }

    /// Adds a site for an instruction.
    pub fn add(&mut self, job: &Job<'_>, position: usize, action: Action) -> Position {
        let state = job.program.instructions[position].state.expect("a site has a state");
        for (operand, &location) in
            job.program.operands_of(position).iter().zip(&job.allocation.locations[job.program.operand_range(position)])
        {
            self.locations[operand.variable.index()] = location;
        }
        let (objects, first_object) = (&job.graph[state].objects, self.table.objects.len() as u32);
        for object in objects {
            self.add_object(job, objects, object);
        }
        let (first_reference, mut kept) = (self.table.references.len() as u32, 0);
        if let Some(references) = job.references.get(&position) {
            self.table
                .references
                .extend(references.live.iter().chain(&references.kept).map(|&location| word(job, location)));
            kept = references.kept.len() as u16;
        }
        let site = Site {
            action,
            resume: job.graph[state].resume,
            frame: self.add_frame(job, objects, state),
            objects: first_object..self.table.objects.len() as u32,
            references: first_reference..self.table.references.len() as u32,
            kept,
        };
        self.table.sites.push(site);
        Position::optimised(job.request.number, self.table.sites.len() - 1)
    }

    fn source(&mut self, job: &Job<'_>, objects: &[StateObject], value: Value) -> Source {
        let value = job.graph.resolve(value);
        match job.graph[value].op {
            Op::Constant(bits) => self.constant(bits as u64, Source::Bits),
            Op::Object(object) => {
                self.constant(object.0.into(), if object.is_pinned() { Source::Mirror } else { Source::Cell })
            }
            Op::Virtual => {
                Source::Object(objects.iter().position(|object| object.object == value).expect("a description") as u16)
            }
            _ => Source::Word(word(
                job,
                self.locations[job.program.variables[value.index()].expect("an operand").index()],
            )),
        }
    }

    fn add_object(&mut self, job: &Job<'_>, objects: &[StateObject], object: &StateObject) {
        let first = self.table.values.len() as u32;
        let origin = match &object.contents {
            Contents::Real(value) => ObjectOrigin::Existing(self.source(job, objects, *value)),
            Contents::Fields(shape, fields) => {
                let (shape, class) = (&job.graph[*shape], job.graph[*shape].class.0);
                for (&(offset, _), &field) in shape.fields().iter().zip(fields) {
                    let source = self.source(job, objects, field);
                    self.table.values.push((offset as u16, source));
                }
                match (shape.element, shape.boxing) {
                    (Some(_), _) => ObjectOrigin::Array { class, length: fields.len() as u16 },
                    (_, Some(_)) => ObjectOrigin::Box { class },
                    _ => ObjectOrigin::Instance { class },
                }
            }
        };
        self.table.objects.push(ObjectRecord {
            origin,
            values: first..self.table.values.len() as u32,
            locks: object.locks,
        });
    }

    fn add_frame(&mut self, job: &Job<'_>, objects: &[StateObject], id: StateId) -> u32 {
        let state = &job.graph[id];
        let (caller, first) =
            (state.caller.map(|caller| self.add_frame(job, objects, caller)), self.table.values.len());
        for &(slot, value) in &state.values {
            let source = self.source(job, objects, value);
            self.table.values.push((slot, source));
        }
        let is_alike = |record: &FrameRecord| {
            record.caller == caller && self.table.values_in(&record.values) == &self.table.values[first..]
        };
        if let Some(earlier) = self.records[id.0 as usize].filter(|&index| is_alike(&self.table.frames[index as usize]))
        {
            self.table.values.truncate(first);
            return earlier;
        }
        self.table.frames.push(FrameRecord {
            method: job.graph[state.origin.scope].method.0,
            bci: state.origin.bci,
            depth: state.depth,
            caller,
            values: first as u32..self.table.values.len() as u32,
            skipped_lock: state.skipped_lock,
        });
        *self.records[id.0 as usize].insert(self.table.frames.len() as u32 - 1)
    }
}
