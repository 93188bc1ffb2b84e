//! `checkcast` and `instanceof`, and guessing an object's class from the profile.

use rvm_abi::calls::Trap;
use rvm_abi::sites::Reason;
use rvm_jit::host::{ClassId, TypeTest};
use rvm_jit::masm::Condition;

use super::Parser;
use crate::ir::{Predicate, Value};
use crate::simplify::Answer;

impl Parser<'_, '_> {
    /// Guards against null if the current instruction has seen only objects, and then against any other class if it
    /// has seen only one.
    pub fn guess_class(&mut self, object: Value) {
        let classes = self.profile.classes(self.bci);
        if classes.is_mature() && classes.nulls == 0 && !self.has_failed(Reason::UnseenNull) {
            let is_object = self.ir.compare_with(object, Condition::NotEqual, 0);
            self.guess(is_object, Reason::UnseenNull);
        }
        if let Some(class) = classes.only_class().filter(|_| !self.has_failed(Reason::UnseenClass)) {
            self.guess_exactly(object, class, Reason::UnseenClass);
        }
    }

    pub fn guess_exactly(&mut self, object: Value, class: ClassId, reason: Reason) {
        // The code will name the class, which the VM learns from this question.
        self.host.class(class);
        let is_exact = self.ir.is_instance(object, TypeTest::Exact(class), true);
        self.guess(is_exact, reason);
    }

    /// A profile blends all callers, and so may be known to be wrong for this one.
    fn guess(&mut self, predicate: Predicate, reason: Reason) {
        if self.ir.decide(predicate) != Answer::Always(false) {
            self.guard(predicate, reason);
        }
    }

    /// Testing null resolves nothing, so an instruction that has seen only null stays unresolved.
    fn type_test(&mut self, index: u16) -> Option<TypeTest> {
        let test = self.host.type_test(self.method, index);
        if test.is_none() {
            let is_null = self.ir.compare_with(self.frame.peek(1), Condition::Equal, 0);
            self.guard(is_null, Reason::Unresolved);
        }
        test
    }

    fn test_top(&mut self, test: TypeTest, if_null: bool) -> Predicate {
        let object = self.frame.peek(1);
        let predicate = self.ir.is_instance(object, test, if_null);
        if let Answer::Depends(_) = self.ir.decide(predicate) {
            self.guess_class(object);
        }
        predicate
    }

    pub fn check_cast(&mut self, index: u16) {
        if let Some(test) = self.type_test(index) {
            let fits = self.test_top(test, true);
            self.check_instance(fits, test.class());
        }
    }

    pub fn check_instance(&mut self, fits: Predicate, class: ClassId) {
        self.check(fits, Trap::ClassCast, |parser| [parser.ir.class_of(fits.lhs), parser.ir.graph.int(class.0 as i32)]);
    }

    pub fn instance_of(&mut self, index: u16) {
        let predicate = match self.type_test(index) {
            Some(test) => self.test_top(test, false),
            None => self.ir.always(false),
        };
        let answer = self.boolean(predicate);
        self.replace_top(1, answer);
    }

    pub fn boolean(&mut self, predicate: Predicate) -> Value {
        let [yes, no] = [1, 0].map(|value| self.ir.graph.int(value));
        self.ir.select(predicate, yes, no)
    }
}
