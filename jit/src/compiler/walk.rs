//! The order of translation: through a scope's blocks, past those that nothing reaches.

use rvm_classfile::Instruction;

use super::Compilation;
use super::cold::Cold;
use super::joins::Join;
use super::model::{Locals, Model};
use super::plan::Block;
use super::scope::Scope;
use crate::masm::MacroAssembler;

impl<'a, M: MacroAssembler> Compilation<'a, M> {
    /// Makes `scope` current.
    #[inline]
    pub fn open_scope(&mut self, scope: Scope<'a>) {
        self.scope = Scope { index: self.scopes.len() as u32, first_join: self.joins.len(), ..scope };
        self.scopes.push(self.scope);
        self.model.top = scope.stack_base();
        self.output.bytecode_bytes += scope.plan.bytecode.len() as u32;
    }

    /// Translates an inlined method, and carries on after its returns, if it has any.
    #[inline]
    pub fn translate_callee(&mut self, callee: Scope<'a>) {
        self.open_scope(callee);
        if let [only] = &callee.plan.blocks[..] {
            self.block = 0;
            return self.translate_instructions(only);
        }
        self.translate_blocks();
        self.reachable = self.arrive(self.scope.exit_join(), self.reachable);
    }

    /// One for each block of the current scope, and one for its returns.
    fn add_joins(&mut self) {
        let scope = &self.scope;
        self.joins.extend(scope.plan.blocks.iter().map(|block| Join {
            shared: block.joins,
            dead: scope.locals(!block.live),
            unchanged_below: scope.base,
            ..Join::default()
        }));
        let unchanged_below = scope.caller.map_or(0, |caller| caller.result);
        self.joins.push(Join { shared: true, unchanged_below, after_call: true, ..Join::default() });
    }

    pub fn block_plan(&self, index: usize) -> &'a Block {
        &self.scope.plan.blocks[index]
    }

    pub fn block_starting_at(&self, bci: u16) -> usize {
        self.scope.plan.block_starting_at(bci)
    }

    /// Translates the current scope. An inlined one is left falling into its exit, if `reachable`.
    pub fn translate_blocks(&mut self) {
        self.add_joins();
        self.block = 0;
        while self.block < self.scope.plan.blocks.len() {
            let (index, block) = (self.block, self.block_plan(self.block));
            let join = self.scope.first_join + index;
            self.bci = block.start;
            if block.rare && !self.reachable {
                if let Some((label, _)) = self.joins[join].entry {
                    self.defer(label, Cold::Block(index));
                }
            } else {
                self.begin_block(join, block);
            }
            self.translate_instructions(block);
        }
    }

    pub fn translate_rare_block(&mut self, index: usize) {
        let (block, join) = (self.block_plan(index), self.joins[self.scope.first_join + index]);
        self.model.restore(join.entry.expect("a branch leads to the block").1);
        self.release_locals(join.dead);
        self.block = index;
        self.reachable = true;
        self.enter_region(block);
        if self.always_unwinds() && self.has_never_run(block) {
            self.unresolved()
        } else {
            self.translate_instructions(block)
        }
    }

    /// A call is linked when it is first made, so a block whose first call is not linked has never run.
    fn has_never_run(&self, block: &Block) -> bool {
        let mut bci = block.start;
        while bci < block.end {
            let (instruction, next) = Instruction::decode(&self.scope.plan.bytecode, bci);
            if let Instruction::Invoke(..) = instruction {
                return self.host.call(self.scope.method, bci).is_none();
            }
            bci = next;
        }
        false
    }

    fn begin_block(&mut self, join: usize, block: &Block) {
        self.reserved = 0;
        if block.handler_entry {
            if self.reachable {
                self.jump_to(join);
            }
            self.enter_handler(block.start);
            self.reachable = true;
        }
        self.reachable = self.arrive(join, self.reachable);
        if self.scope.caller.is_none() {
            self.leave_loops(block.start);
        }
        if self.reachable {
            self.release_locals(self.joins[join].dead);
        }
        if let Some(index) = block.heads {
            self.annotate("loop header");
            self.open_loop(join, block, &self.planner.loops.all[usize::from(index)].clone(), self.reachable);
            self.reachable = true;
        }
        if self.reachable {
            self.enter_region(block);
        }
    }

    fn enter_region(&mut self, block: &Block) {
        if self.scope.caller.is_none() {
            self.region = block.region;
            self.handler_live = Locals { base: 0, mask: block.handler_live };
            if block.handler_live != 0 {
                self.store_locals(self.handler_live);
            }
        }
    }

    /// Leaves `self.block` at the block to translate next, which control falls into if `reachable`.
    fn translate_instructions(&mut self, block: &Block) {
        let index = self.block;
        self.next_bci = block.start;
        while self.next_bci < block.end && self.reachable && self.block == index {
            self.bci = self.next_bci;
            let (instruction, next) = Instruction::decode(&self.scope.plan.bytecode, self.bci);
            self.next_bci = next;
            self.reserved = 0;
            self.annotate("");
            self.make_room();
            self.template(instruction);
        }
        self.block = self.block.max(index + 1);
    }

    /// Stores and unlists every value if the model is nearly full.
    #[inline]
    pub fn make_room(&mut self) {
        if self.model.values().len() > Model::CAPACITY {
            self.flush();
            self.model.clear();
        }
    }

    /// The instruction after the current one, if only the current one leads to it.
    pub fn following(&self) -> Option<(Instruction<'a>, u16)> {
        (self.next_bci < self.block_plan(self.block).end)
            .then(|| Instruction::decode(&self.scope.plan.bytecode, self.next_bci))
    }

    /// Ends the block by going to `target`: a block, or one past the last for an inlined method's exit. No jump
    /// is needed if no code will come between.
    pub fn go_to(&mut self, target: usize) {
        let emits_code = |cx: &Self, index: usize| {
            let block = cx.block_plan(index);
            let has_edge = cx.joins[cx.scope.first_join + index].entry.is_some();
            (has_edge && !block.rare) || block.handler_entry || block.heads.is_some()
        };
        if target <= self.block || (self.block + 1..target).any(|index| emits_code(self, index)) {
            self.jump_to(self.scope.first_join + target);
            self.reachable = false;
            return;
        }
        let site = self.site();
        for index in self.block + 1..target {
            if let Some((label, _)) = self.joins[self.scope.first_join + index].entry {
                self.bci = self.block_plan(index).start;
                self.defer(label, Cold::Block(index));
            }
        }
        self.go_to_site(site);
        self.block = target;
    }
}
