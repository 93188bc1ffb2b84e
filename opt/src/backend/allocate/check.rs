//! Having regalloc2's checker prove that an allocation gives each instruction the values that it names.

use regalloc2::checker::Checker;
use regalloc2::{
    Block, Edit, Function, Inst, InstRange, MachineEnv, OperandConstraint, OperandKind, OperandPos, Output, PReg,
    PRegSet, ProgPoint, RegClass, SpillSlot, VReg,
};
use rvm_jit::masm::Reg;

use super::{Allocation, Location};
use crate::backend::program::{Machine, Operand, Program, Role, Variable, is_float};

/// The program in regalloc2's terms.
struct Subject<'a> {
    program: &'a Program,
    registers: PRegSet,
    operands: Vec<regalloc2::Operand>,
    /// By block.
    edges: Vec<[Vec<Block>; 2]>,
    variables: Vec<[Vec<VReg>; 2]>,
}

pub fn check(program: &Program, machine: &Machine, allocation: &Allocation) {
    let set = |registers: u64| Reg::all(registers).fold(PRegSet::empty(), |set, register| set.with(physical(register)));
    let environment = MachineEnv {
        preferred_regs_by_class: [set(machine.general), set(machine.float), PRegSet::empty()],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [Some(physical(machine.scratch)), None, None],
        fixed_stack_slots: Vec::new(),
    };
    let place = |location: Location| match location {
        Location::Register(register) => regalloc2::Allocation::reg(physical(register)),
        Location::Slot(slot) => regalloc2::Allocation::stack(SpillSlot::new(slot as usize)),
    };
    let edits = allocation
        .moves
        .iter()
        .map(|it| (ProgPoint::before(Inst::new(it.position)), Edit::Move { from: place(it.from), to: place(it.to) }));
    let output = Output {
        num_spillslots: allocation.slots as usize,
        edits: edits.collect(),
        allocs: allocation.locations.iter().copied().map(place).collect(),
        inst_alloc_offsets: program.instructions.iter().map(|instruction| instruction.operands.start).collect(),
        ..Output::default()
    };
    let subject = Subject::new(program, set(machine.general | machine.float));
    let mut checker = Checker::new(&subject, &environment);
    checker.prepare(&output);
    if let Err(faults) = checker.run() {
        panic!("the register allocator has gone wrong: {faults:?}");
    }
}

fn physical(register: Reg) -> PReg {
    PReg::new(u8::from(register).into(), if register.is_float() { RegClass::Float } else { RegClass::Int })
}

impl<'a> Subject<'a> {
    fn new(program: &'a Program, registers: PRegSet) -> Self {
        let virtual_register = |variable: &Variable| {
            VReg::new(
                variable.index(),
                if is_float(program.kinds[variable.index()]) { RegClass::Float } else { RegClass::Int },
            )
        };
        let mut operands = Vec::new();
        for (position, instruction) in program.instructions.iter().enumerate() {
            operands.extend(program.operands_of(position).iter().map(|Operand { variable, role }| {
                let constraint = match *role {
                    Role::UseFixed(register) | Role::DefineFixed(register) => {
                        OperandConstraint::FixedReg(physical(register))
                    }
                    Role::Anywhere | Role::Kept if instruction.is_call => OperandConstraint::Stack,
                    Role::Anywhere | Role::Kept => OperandConstraint::Any,
                    _ => OperandConstraint::Reg,
                };
                let kind = if role.defines() { OperandKind::Def } else { OperandKind::Use };
                let moment =
                    if role.defines() && *role != Role::DefineEarly { OperandPos::Late } else { OperandPos::Early };
                regalloc2::Operand::new(virtual_register(variable), constraint, kind, moment)
            }));
        }
        let blocks = program.blocks.iter();
        let edges = blocks.clone().map(|it| {
            [&it.predecessors, &it.successors].map(|list| list.iter().map(|&index| Block::new(index)).collect())
        });
        let variables =
            blocks.map(|it| [&it.phis, &it.arguments].map(|list| list.iter().map(virtual_register).collect()));
        Self { program, registers, operands, edges: edges.collect(), variables: variables.collect() }
    }

    /// How many successors the block that the instruction ends has.
    fn ways_out(&self, instruction: Inst) -> Option<usize> {
        let index = self
            .program
            .blocks
            .binary_search_by_key(&(instruction.index() + 1), |block| block.instructions.end)
            .ok()?;
        Some(self.program.blocks[index].successors.len())
    }
}

impl Function for Subject<'_> {
    fn num_insts(&self) -> usize {
        self.program.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.program.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let range = &self.program.blocks[block.index()].instructions;
        InstRange::new(Inst::new(range.start), Inst::new(range.end))
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.edges[block.index()][0]
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.edges[block.index()][1]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.variables[block.index()][0]
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.variables[block.index()][1]
    }

    fn is_ret(&self, instruction: Inst) -> bool {
        self.ways_out(instruction) == Some(0)
    }

    fn is_branch(&self, instruction: Inst) -> bool {
        self.ways_out(instruction) > Some(0)
    }

    fn inst_operands(&self, instruction: Inst) -> &[regalloc2::Operand] {
        &self.operands[self.program.operand_range(instruction.index())]
    }

    fn inst_clobbers(&self, instruction: Inst) -> PRegSet {
        let mut clobbered =
            if self.program.instructions[instruction.index()].is_call { self.registers } else { PRegSet::empty() };
        for operand in self.program.operands_of(instruction.index()) {
            if let Role::DefineFixed(register) = operand.role {
                clobbered.remove(physical(register));
            }
        }
        clobbered
    }

    fn num_vregs(&self) -> usize {
        self.program.kinds.len()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
