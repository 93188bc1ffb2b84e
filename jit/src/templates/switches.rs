//! `tableswitch` and `lookupswitch`.

use rvm_classfile::{Kind, Switch};

use crate::compiler::Compilation;
use crate::masm::Operand::{self, Imm};
use crate::masm::{Label, MacroAssembler};
use crate::profile::{Event, switch_targets};
use crate::sequences::switches::search;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn switch(&mut self, switch: Switch) {
        let targets = switch_targets(&switch);
        let key = match self.pop_operand(Kind::Int) {
            Operand::Reg(key) => key,
            Imm(key) => {
                let case = switch.cases().find(|&(case, _)| i64::from(case) == key);
                let target = case.map_or(switch.default(), |(_, target)| target);
                self.count(self.bci, Event::Switch, targets.partition_point(|&other| other < target));
                return self.go_to(self.block_starting_at(target));
            }
        };
        let join = |cx: &Self, target: u16| cx.scope.first_join + cx.block_starting_at(target);
        for &target in &targets {
            self.prepare_edge(join(self, target));
        }
        let edges: Vec<Label> = targets.iter().map(|&target| self.edge_label(join(self, target))).collect();
        let is_counted = self.counters.is_some();
        let labels: Vec<Label> = edges.iter().map(|&edge| if is_counted { self.masm.label() } else { edge }).collect();
        let label = |target| labels[targets.partition_point(|&other| other < target)];

        let cases = switch.cases().filter(|&(_, target)| target != switch.default());
        let cases: Vec<(i32, Label)> = cases.map(|(case, target)| (case, label(target))).collect();
        search(self.masm, key, &cases, label(switch.default()));
        if is_counted {
            for (index, (&label, &edge)) in labels.iter().zip(&edges).enumerate() {
                self.masm.bind(label);
                self.count(self.bci, Event::Switch, index);
                self.masm.jump(edge);
            }
        }
        self.reachable = false;
    }
}
