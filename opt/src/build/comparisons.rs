//! Comparing short arrays in line, where a call of the library's loop would take longer than the comparison.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::MethodId;
use rvm_jit::masm::{Binary, Condition, Scalar, Unary};

use super::Parser;
use super::calls::{CallSite, Returns};
use crate::ir::{Access, Op, Place, Predicate, Target, Value};

const WORD: i64 = 8;

impl Parser<'_, '_> {
    /// Compares short arrays a word at a time. An array is padded to a whole word with zeroes.
    pub(super) fn equal_bytes(
        &mut self,
        target: MethodId,
        arrays: [Value; 2],
        site: &CallSite<'_>,
        returns: &mut Returns,
    ) -> bool {
        const MOST_WORDS: i64 = 3;
        let bci = self.bci;
        arrays.into_iter().for_each(|array| self.require_object(array));
        let [length, other_length] = arrays.map(|array| self.ir.length(array));
        let [differs, same] = self.split(Predicate::compare(length, Condition::NotEqual, other_length), 0.4);
        if let Some(edge) = differs {
            self.resume(edge);
            let no = self.ir.graph.int(0);
            self.finish_call(site, Some(no), returns);
        }
        let Some(edge) = same else { return true };
        self.resume(edge);
        let is_short = self.ir.compare_with(length, Condition::LessOrEqual, MOST_WORDS * WORD);
        let [short, long] = self.split(is_short, 0.95);
        if let Some(edge) = short {
            self.resume(edge);
            // Of an empty array, the last word is the one with its length.
            let last = self.ir.with_constant(Binary::Add, length, ARRAY_ELEMENTS as i64 - 1);
            let last = self.ir.with_constant(Binary::And, last, -WORD);
            let mut difference = self.ir.graph.constant(Kind::Long, 0);
            for word in 1..=MOST_WORDS {
                let offset = if word == MOST_WORDS {
                    last
                } else {
                    self.ir.with_constant(Binary::Min, last, ARRAY_ELEMENTS as i64 + (word - 1) * WORD)
                };
                let offset = self.ir.add(Op::Extend(Scalar::B32), Kind::Long, &[offset]);
                let [one, other] =
                    arrays.map(|array| self.raw_load(Access::plain(Place::RawBytes, FieldType::Long), array, offset));
                let bits = self.ir.binary(Binary::Xor, one, other);
                difference = self.ir.binary(Binary::Or, difference, bits);
            }
            let is_equal = self.ir.compare_with(difference, Condition::Equal, 0);
            let answer = self.boolean(is_equal);
            self.finish_call(site, Some(answer), returns);
        }
        if let Some(edge) = long {
            self.resume(edge);
            self.move_to(bci);
            self.call(Target::Direct(target), site, returns);
        }
        true
    }

    /// `ArraysSupport.vectorizedMismatch`. From one word to two are compared as a first and a last, which may overlap.
    pub(super) fn mismatch(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let &[one, one_start, other, other_start, length, shift] = &site.values()[..] else { return false };
        let Some(shift @ 0..=3) = self.ir.known(shift).filter(|_| self.builder.request.has_extensions) else {
            return false;
        };
        let (bci, per_word) = (self.bci, WORD >> shift);
        let beyond_first = self.ir.with_constant(Binary::Subtract, length, per_word);
        let is_short = self.ir.compare_with(beyond_first, Condition::Below, per_word + 1);
        let [short, long] = self.split(is_short, 0.5);
        if let Some(edge) = short {
            self.resume(edge);
            let last = self.ir.with_constant(Binary::ShiftLeft, beyond_first, shift);
            let mut answer = self.ir.graph.int(!0);
            for start in [last, self.ir.graph.int(0)] {
                let offset = self.ir.add(Op::Extend(Scalar::B32), Kind::Long, &[start]);
                let [mine, theirs] = [(one, one_start), (other, other_start)].map(|(base, first)| {
                    let offset = self.ir.binary(Binary::Add, first, offset);
                    self.raw_load(Access::plain(Place::Raw, FieldType::Long), base, offset)
                });
                let difference = self.ir.binary(Binary::Xor, mine, theirs);
                let bit = self.ir.add(Op::Unary(Unary::TrailingZeros), Kind::Long, &[difference]);
                let bit = self.ir.add(Op::Truncate, Kind::Int, &[bit]);
                let byte = self.ir.with_constant(Binary::UnsignedShiftRight, bit, 3);
                let byte = self.ir.binary(Binary::Add, start, byte);
                let index = self.ir.with_constant(Binary::UnsignedShiftRight, byte, shift);
                let differs = self.ir.compare_with(difference, Condition::NotEqual, 0);
                answer = self.ir.select(differs, index, answer);
            }
            self.finish_call(site, Some(answer), returns);
        }
        if let Some(edge) = long {
            self.resume(edge);
            self.move_to(bci);
            self.call(Target::Direct(target), site, returns);
        }
        true
    }
}
