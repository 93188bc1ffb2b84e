//! Subtype tests, and the search of a class's interfaces.

use std::mem::offset_of;

use rvm_abi::layout::object::CLASS;
use rvm_abi::layout::{ClassHeader, InterfaceEntry};

use rvm_classfile::access;

use crate::host::{ClassId, TypeTest};
use crate::masm::Condition::{Equal, NotEqual};
use crate::masm::Operand::{self, Imm};
use crate::masm::Scalar::B32;
use crate::masm::Width::W32;
use crate::masm::{Address, Binary, Label, MacroAssembler, Reg, Test};

/// A type test on an object, with the register that an interface search needs.
#[derive(Clone, Copy)]
pub struct Probe {
    pub test: TypeTest,
    pub object: Reg,
    pub temporary: Reg,
}

/// Jumps if the test of an object that is not null gives `when`. For `Other`, a subtype may fail the test.
pub fn branch_on_subtype<M: MacroAssembler>(
    masm: &mut M,
    Probe { test, object, temporary }: Probe,
    when: bool,
    target: Label,
) {
    let (wanted, class) = (Imm(test.class().0.into()), M::SCRATCH);
    let holds = |address| {
        let test = Test::Memory(Equal, W32, address, wanted);
        if when { test } else { test.negated() }
    };
    if let TypeTest::Exact(_) = test {
        return masm.branch(holds(Address::field(object, CLASS)), target);
    }
    masm.load(B32, class, Address::field(object, CLASS));
    if let TypeTest::Display { offset, .. } = test {
        return masm.branch(holds(Address::field(class, offset as usize)), target);
    }
    let past = masm.near_label();
    if let TypeTest::Interface { hash, .. } = test {
        find_interface(masm, temporary, class, (wanted, Imm(hash.into())), if when { past } else { target });
        if when {
            masm.jump(target);
        }
    } else {
        masm.branch(Test::Compare(Equal, W32, class, wanted), if when { target } else { past });
        masm.branch(holds(Address::field(class, offset_of!(ClassHeader, recent_supertype))), target);
    }
    masm.bind(past);
}

/// A quick test that an object fails a [`TypeTest::Other`]. It leaves the object's class in `SCRATCH`.
pub fn is_unrelated<M: MacroAssembler>(masm: &mut M, object: Reg, ancestor: Option<ClassId>) -> Test {
    masm.load(B32, M::SCRATCH, Address::field(object, CLASS));
    let (condition, offset, value) = match ancestor {
        Some(ancestor) => {
            (NotEqual, offset_of!(ClassHeader, display) + 4 * (ClassHeader::DISPLAY_DEPTH - 1), ancestor.0)
        }
        None => (Equal, offset_of!(ClassHeader, element), 0),
    };
    Test::Memory(condition, W32, Address::field(M::SCRATCH, offset), Imm(value.into()))
}

/// Jumps to `fits` if the class of `value`, which is not null, is that of the array's elements. Otherwise it returns a
/// test that holds for most values that fit, and leaves the value's class in `SCRATCH` and the elements' in `wanted`.
pub fn test_element<M: MacroAssembler>(
    masm: &mut M,
    array: Reg,
    value: Reg,
    [wanted, probe]: [Reg; 2],
    fits: Label,
) -> Test {
    let class = M::SCRATCH;
    masm.load(B32, wanted, Address::field(array, CLASS));
    masm.load(B32, wanted, Address::field(wanted, offset_of!(ClassHeader, element)));
    masm.load(B32, class, Address::field(value, CLASS));
    masm.branch(Test::Compare(Equal, W32, class, wanted.into()), fits);
    masm.load(B32, probe, Address::field(wanted, offset_of!(ClassHeader, subtype_probe)));
    Test::Memory(Equal, W32, Address::Indexed { base: class, index: probe, shift: 0, offset: 0 }, wanted.into())
}

/// Goes to `yes` or `no`, as `class` is a subtype of `wanted` or not. If only the VM can tell, it goes on, with `class` in
/// `SCRATCH`.
pub fn branch_on_classes<M: MacroAssembler>(masm: &mut M, class: Reg, wanted: Reg, spare: Reg, [yes, no]: [Label; 2]) {
    masm.branch(Test::Compare(Equal, W32, class, wanted.into()), yes);
    masm.load(B32, spare, Address::field(wanted, offset_of!(ClassHeader, subtype_probe)));
    masm.branch(
        Test::Memory(Equal, W32, Address::Indexed { base: class, index: spare, shift: 0, offset: 0 }, wanted.into()),
        yes,
    );
    search_supertypes(masm, class, wanted, spare, [yes, no]);
}

/// The rest of that, once the probe at the offset in `spare` has missed.
pub fn search_supertypes<M: MacroAssembler>(masm: &mut M, class: Reg, wanted: Reg, spare: Reg, [yes, no]: [Label; 2]) {
    let unknown = masm.near_label();
    masm.branch(Test::Compare(NotEqual, W32, spare, Imm(offset_of!(ClassHeader, recent_supertype) as i64)), no);
    masm.load(B32, spare, Address::field(wanted, offset_of!(ClassHeader, flags)));
    masm.branch(Test::Bits(Equal, spare, access::INTERFACE.into()), unknown);
    masm.load(B32, spare, Address::field(wanted, offset_of!(ClassHeader, interface_hash)));
    masm.load(B32, M::SCRATCH, Address::field(class, offset_of!(ClassHeader, interface_mask)));
    masm.binary(Binary::And, W32, spare, spare, M::SCRATCH.into());
    masm.load(B32, M::SCRATCH, Address::field(class, offset_of!(ClassHeader, interfaces)));
    probe_interfaces(masm, spare, M::SCRATCH, wanted.into(), no);
    masm.jump(yes);
    masm.bind(unknown);
    masm.copy(W32, M::SCRATCH, class);
}

/// Searches `class`, which it clobbers, for `interface`, and goes to `missing` if it is not there. Returns the
/// address of the field that holds the method table, in terms of `entry`. A hit on the first probe takes no branch.
pub fn find_interface<M: MacroAssembler>(
    masm: &mut M,
    entry: Reg,
    class: Reg,
    (interface, hash): (Operand, Operand),
    missing: Label,
) -> Address {
    masm.load(B32, entry, Address::field(class, offset_of!(ClassHeader, interface_mask)));
    masm.binary(Binary::And, W32, entry, entry, hash);
    masm.load(B32, class, Address::field(class, offset_of!(ClassHeader, interfaces)));
    probe_interfaces(masm, entry, class, interface, missing)
}

/// `class` starts as the address of the table, and `entry` as the offset of the first entry to look at.
fn probe_interfaces<M: MacroAssembler>(
    masm: &mut M,
    entry: Reg,
    class: Reg,
    interface: Operand,
    missing: Label,
) -> Address {
    const SIZE: i32 = size_of::<InterfaceEntry>() as i32;
    let probe = masm.near_label();
    masm.binary(Binary::Add, W32, entry, entry, class.into());
    masm.bind(probe);
    masm.load(B32, class, Address::field(entry, offset_of!(InterfaceEntry, interface)));
    masm.binary(Binary::Add, W32, entry, entry, Imm(SIZE.into()));
    masm.branch(Test::is_zero(W32, class), missing);
    masm.branch(Test::Compare(NotEqual, W32, class, interface), probe);
    Address::Offset(entry, offset_of!(InterfaceEntry, methods) as i32 - SIZE)
}
