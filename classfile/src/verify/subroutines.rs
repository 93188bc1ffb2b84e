//! Rewrites a method without `jsr` and `ret`, so that nothing downstream has to know them.
//!
//! Each chain of calls gets a private copy of the code it reaches. A `jsr` becomes `aconst_null` and a jump into its
//! copy, where `ret` is a jump back. Type inference says where control leaves a subroutine without returning.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::class::Class;
use super::inference::{self, Nesting};
use super::{Machine, Verdict, VerifyError, reject};
use crate::code::opcode;
use crate::file::bytes::{Reader, put};
use crate::file::version;
use crate::{Body, Handler, Instruction};

/// The data of a `Code` attribute that does what the verified `body` does, or `None` if it has no subroutines.
/// Line numbers carry over; unreachable code and the other attributes do not.
pub fn inline_subroutines(body: &Body) -> Result<Option<Vec<u8>>, VerifyError> {
    let is_legacy = |(_, instruction)| matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_));
    if body.pool.major_version() >= version::JAVA_7 || !body.code.instructions().any(is_legacy) {
        return Ok(None);
    }
    inline(body).map(Some).map_err(|error| *error)
}

fn inline(body: &Body) -> Verdict<Vec<u8>> {
    let mut machine = Machine::new(Class::erased(body.pool), *body);
    machine.enter(*body, false)?;
    let nesting = inference::infer(&mut machine)?;
    let mut inliner = Inliner {
        body: *body,
        class: machine.class,
        nesting,
        chains: vec![Vec::new()],
        chain_numbers: HashMap::from_iter([(Vec::new(), 0)]),
        copies: BTreeMap::new(),
    };
    inliner.explore()?;
    let (bytecode, offsets) = match inliner.assemble(false)? {
        Some(narrow) => narrow,
        None => inliner.assemble(true)?.expect("wide jumps reach everywhere"),
    };
    inliner.attribute(&bytecode, &offsets)
}

/// A `jsr` that has not returned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Call {
    entry: u16,
    next: u16,
}

/// An original offset within the copy for one chain of calls. They sort in the order they are laid out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CopyOffset {
    chain: usize,
    bci: u16,
}

/// What is emitted for a [`CopyOffset`].
enum Copied {
    /// The original instruction, with its targets in order.
    Same(Vec<CopyOffset>),
    Jump(CopyOffset),
}

/// The new offset of each copied instruction.
type Offsets = BTreeMap<CopyOffset, u16>;

struct Inliner<'a> {
    body: Body<'a>,
    /// Keeps count of the work.
    class: Class<'a>,
    nesting: Nesting,
    chains: Vec<Vec<Call>>,
    chain_numbers: HashMap<Vec<Call>, usize>,
    copies: BTreeMap<CopyOffset, Copied>,
}

impl Inliner<'_> {
    /// Where a transfer to `bci` lands when it starts under `calls`.
    fn copy_offset(&mut self, mut calls: Vec<Call>, bci: u16) -> Verdict<CopyOffset> {
        self.class.charge(64 + calls.len().pow(2))?;
        calls.retain(|call| !self.nesting.has_left(call.entry, bci));
        let chain = *self.chain_numbers.entry(calls).or_insert_with_key(|calls| {
            self.chains.push(calls.clone());
            self.chains.len() - 1
        });
        Ok(CopyOffset { chain, bci })
    }

    fn transfer(&mut self, from: CopyOffset, bci: u16) -> Verdict<CopyOffset> {
        self.copy_offset(self.chains[from.chain].clone(), bci)
    }

    fn explore(&mut self) -> Verdict {
        let code = self.body.code;
        let mut pending = vec![CopyOffset { chain: 0, bci: 0 }];
        while let Some(source) = pending.pop() {
            if self.copies.contains_key(&source) {
                continue;
            }
            if self.copies.len() == u16::MAX.into() {
                return Err(too_large());
            }
            let copied = self.copy(source)?;
            let (instruction, next) = Instruction::decode(code.bytecode, source.bci);
            match &copied {
                Copied::Jump(target) => pending.push(*target),
                Copied::Same(targets) => {
                    pending.extend(targets);
                    if instruction.falls_through() {
                        pending.push(CopyOffset { bci: next, ..source });
                    }
                }
            }
            self.class.charge(code.handlers().len())?;
            for row in code.handlers().filter(|row| row.covers(source.bci)) {
                pending.push(self.transfer(source, row.handler)?);
            }
            self.copies.insert(source, copied);
        }
        Ok(())
    }

    fn copy(&mut self, source: CopyOffset) -> Verdict<Copied> {
        // Code may fall out of a subroutine as well as jump out.
        let proper = self.transfer(source, source.bci)?;
        if proper != source {
            return Ok(Copied::Jump(proper));
        }
        let mut calls = self.chains[source.chain].clone();
        let mut targets = Vec::new();
        match Instruction::decode(self.body.code.bytecode, source.bci) {
            (Instruction::Jsr(entry), next) => {
                calls.push(Call { entry, next });
                targets.push(self.copy_offset(calls, entry)?);
            }
            (Instruction::Ret(_), _) => {
                let Some(depth) = calls.iter().position(|call| self.nesting.returns_from(call.entry, source.bci))
                else {
                    reject!("Illegal return from subroutine");
                };
                return self.copy_offset(calls[..depth].to_vec(), calls[depth].next).map(Copied::Jump);
            }
            (instruction, _) => instruction.try_for_each_target(|bci| -> Verdict {
                targets.push(self.transfer(source, bci)?);
                Ok(())
            })?,
        }
        Ok(Copied::Same(targets))
    }

    /// Lays out the copies. Returns `None` if a jump is out of range and `wide` is false.
    fn assemble(&self, wide: bool) -> Verdict<Option<(Vec<u8>, Offsets)>> {
        let mut out = Assembler { code: Vec::new(), links: Vec::new(), wide };
        let mut offsets = Offsets::new();
        for (&source, copied) in &self.copies {
            offsets.insert(source, out.code.len() as u16);
            match copied {
                Copied::Jump(target) => out.jump(*target),
                Copied::Same(targets) => out.copy(self.body.code.bytecode, source.bci, targets),
            }
            if out.code.len() > u16::MAX.into() {
                return Err(too_large());
            }
        }
        Ok(out.link(&offsets).map(|code| (code, offsets)))
    }

    fn attribute(&mut self, bytecode: &[u8], offsets: &Offsets) -> Verdict<Vec<u8>> {
        let Body { code, pool, .. } = self.body;
        let start_of = |source| offsets.range(source..).next().map_or(bytecode.len() as u16, |(_, &offset)| offset);
        let mut handlers = Vec::new();
        for chain in 0..self.chains.len() {
            self.class.charge(64 * code.handlers().len())?;
            for Handler { start, end, handler, catch_type } in code.handlers() {
                let [start, end] = [start, end].map(|bci| start_of(CopyOffset { chain, bci }));
                if start < end {
                    handlers.push([
                        start,
                        end,
                        offsets[&self.transfer(CopyOffset { chain, bci: 0 }, handler)?],
                        catch_type,
                    ]);
                    self.class.charge(16 * handlers.len())?;
                }
            }
        }
        let lines: BTreeMap<u16, u16> = code.lines(pool).collect();
        let line_of = |source: &CopyOffset| lines.range(..=source.bci).next_back().map(|(_, &line)| line);
        let mut rows: Vec<_> =
            offsets.iter().filter_map(|(source, &offset)| Some([offset, line_of(source)?])).collect();
        rows.dedup_by_key(|row| row[1]);

        let mut data = Vec::new();
        put(&mut data, &[code.max_stack, code.max_locals, 0, bytecode.len() as u16]);
        data.extend(bytecode);
        put(&mut data, &[handlers.len() as u16]);
        put(&mut data, handlers.as_flattened());
        match self.line_table_name() {
            None => put(&mut data, &[0]),
            Some(name) => {
                put(&mut data, &[1, name]);
                data.extend((2 + 4 * rows.len() as u32).to_be_bytes());
                put(&mut data, &[rows.len() as u16]);
                put(&mut data, rows.as_flattened());
            }
        }
        Ok(data)
    }

    /// The constant that names the method's `LineNumberTable`.
    fn line_table_name(&self) -> Option<u16> {
        let mut table = Reader::new(self.body.code.attributes);
        for _ in 0..table.u16().ok()? {
            let (name, _) = table.attribute().ok()?;
            if self.body.pool.utf8(name) == b"LineNumberTable" {
                return Some(name);
            }
        }
        None
    }
}

fn too_large() -> Box<VerifyError> {
    VerifyError::rejected(format_args!("Method exceeds 65535 bytes once its subroutines are inlined"))
}

struct Assembler {
    code: Vec<u8>,
    links: Vec<Link>,
    wide: bool,
}

/// A branch offset to fill in: `size` bytes at `at`, for the instruction at `origin`.
struct Link {
    origin: usize,
    at: usize,
    size: usize,
    target: CopyOffset,
}

impl Assembler {
    fn copy(&mut self, bytecode: &[u8], bci: u16, targets: &[CopyOffset]) {
        let (instruction, next) = Instruction::decode(bytecode, bci);
        let (original, origin) = (&bytecode[bci.into()..next.into()], self.code.len());
        match (instruction, targets) {
            (_, []) => self.code.extend(original),
            (Instruction::Goto(_), _) => self.jump(targets[0]),
            (Instruction::Jsr(_), _) => {
                self.code.push(opcode::ACONST_NULL);
                self.jump(targets[0]);
            }
            (Instruction::Switch(switch), _) => {
                self.code.push(original[0]);
                self.code.resize(origin + 1 + opcode::switch_padding(origin), 0);
                let default = self.code.len();
                self.code.extend(&original[1 + opcode::switch_padding(bci.into())..]);
                // In both forms the first case's offset is the fourth word.
                let cases = (default + 12..).step_by(if switch.is_table() { 4 } else { 8 });
                let fields = std::iter::once(default).chain(cases);
                self.links.extend(fields.zip(targets).map(|(at, &target)| Link { origin, at, size: 4, target }));
            }
            _ if self.wide => {
                self.code.extend([opcode::negated(original[0]), 0, 8]);
                self.jump(targets[0]);
            }
            _ => self.branch(original[0], 2, targets[0]),
        }
    }

    fn jump(&mut self, target: CopyOffset) {
        if self.wide { self.branch(opcode::GOTO_W, 4, target) } else { self.branch(opcode::GOTO, 2, target) }
    }

    fn branch(&mut self, opcode: u8, size: usize, target: CopyOffset) {
        let origin = self.code.len();
        self.code.push(opcode);
        self.code.resize(origin + 1 + size, 0);
        self.links.push(Link { origin, at: origin + 1, size, target });
    }

    fn link(mut self, offsets: &Offsets) -> Option<Vec<u8>> {
        for Link { origin, at, size, target } in self.links {
            let distance = i32::from(offsets[&target]) - origin as i32;
            if size == 2 && i16::try_from(distance).is_err() {
                return None;
            }
            self.code[at..at + size].copy_from_slice(&distance.to_be_bytes()[4 - size..]);
        }
        Some(self.code)
    }
}
