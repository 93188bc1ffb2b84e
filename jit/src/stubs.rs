//! The routines that all compiled code shares: the ways into and out of the VM, and the search of an
//! inline cache. They come first in the code space, so their addresses are the same in every process.

use std::mem::offset_of;

use rvm_abi::calls::{Helper, REGISTER_ARGUMENTS, Status, Trap};
use rvm_abi::layout::{ClassHeader, Context, FrameShape, InlineCache, MethodHeader, Position, map};
use rvm_abi::sites::SAVED_REGISTERS_SIZE;

use crate::masm::Condition::{Below, Equal, NotEqual};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Exit, Fence, Label, MacroAssembler, Reg, Test};
use crate::sequences::copies;
use crate::sequences::types::find_interface;
use crate::{CodeSpace, HostAssembler, profile};

/// The entry of every method that is neither compiled nor a bound native.
pub const INTERPRET_STUB: usize = map::CODE.start;
/// The entry of every bound native method.
pub const NATIVE_STUB: usize = INTERPRET_STUB + NATIVE_STUB_OFFSET;
const NATIVE_STUB_OFFSET: usize = 256;
/// The register entry of every method that is not optimised.
pub const REGISTER_STUB: usize = INTERPRET_STUB + REGISTER_STUB_OFFSET;
const REGISTER_STUB_OFFSET: usize = 192;

#[derive(Clone, Debug)]
pub struct Stubs {
    /// An [`EnterFn`](rvm_abi::calls::EnterFn).
    pub enter: usize,
    pub interpret: usize,
    pub native: usize,
    /// Each takes its helper's arguments in `SCRATCH` and `DETAILS`.
    helpers: [u32; Helper::ALL.len()],
    /// Each takes the frame's position in `SCRATCH`, and the details in `DETAILS`.
    traps: [u32; Trap::ALL.len()],
    /// Makes a call through an inline cache, in any state. Takes the receiver's class in `SCRATCH` and the
    /// cache in `METHOD`.
    pub(crate) dispatch: u32,
    /// Pops a frame that failed its stack check, and makes the call through the VM.
    pub(crate) no_room: u32,
    /// Makes a call whose target only the VM can select.
    pub select: u32,
    /// As `interpret` and `select`, with arguments in registers.
    pub interpret_from_registers: u32,
    pub select_from_registers: u32,
    /// The two entries of a method that has been redefined.
    pub forward: u32,
    pub forward_from_registers: u32,
    /// Each is entered as a loop is, and goes on at the return address in `METHOD`, in a frame that has been thawed. The
    /// call there has returned the slot above the frame, or has thrown, or was to a helper that saves the registers.
    pub resume_returned: u32,
    pub resume_threw: u32,
    pub resume_attended: u32,
    /// Counts the class in the lower half of `SCRATCH` in the profile's rows at the upper half. It keeps every register.
    pub(crate) count_class: u32,
}

impl Stubs {
    /// Writes the stubs into an empty code space.
    pub fn generate(space: &mut CodeSpace) -> Self {
        let (stubs, code) = Self::assemble(&mut HostAssembler::default());
        assert_eq!(space.write(&code).ok(), Some(INTERPRET_STUB), "the stubs come first in the code space");
        stubs
    }

    /// The stubs of any back end, with their code.
    pub fn assemble<M: MacroAssembler>(masm: &mut M) -> (Self, Vec<u8>) {
        let (interpret, call_helper, select) = (masm.label(), masm.label(), masm.label());
        masm.bind(interpret);
        masm.copy(W32, M::SCRATCH, M::METHOD);
        load_helper(masm, Helper::Invoke);
        masm.bind(call_helper);
        helper_call(masm);

        masm.align(REGISTER_STUB_OFFSET);
        assert_eq!(here(masm) as usize, REGISTER_STUB);
        store_arguments(masm);
        masm.jump_to_method();
        masm.align(NATIVE_STUB_OFFSET);
        assert_eq!(here(masm) as usize, NATIVE_STUB);
        native_call(masm, interpret);

        let helpers = Helper::ALL.map(|helper| {
            let address = here(masm);
            if helper.saves_registers() {
                saving_helper_call(masm, helper);
            } else {
                if let Helper::CopyPrimitives | Helper::CopyReferences = helper {
                    copy_if_short(masm, helper == Helper::CopyReferences);
                }
                load_helper(masm, helper);
                if helper == Helper::Resume { popping_helper_call(masm) } else { masm.jump(call_helper) }
            }
            address
        });
        let traps = Trap::ALL.map(|trap| {
            let address = here(masm);
            masm.store(B32, Address::Offset(M::FRAME, FrameShape::POSITION), M::SCRATCH.into());
            masm.constant(M::SCRATCH, trap as i64);
            load_helper(masm, Helper::Trap);
            masm.jump(call_helper);
            address
        });

        let no_room = here(masm);
        masm.load(B32, M::SCRATCH, Address::field(M::METHOD, offset_of!(MethodHeader, frame_size)));
        masm.binary(Binary::Subtract, W64, M::FRAME, M::FRAME, M::SCRATCH.into());
        masm.jump(interpret);

        let interpret_from_registers = here(masm);
        store_arguments(masm);
        masm.jump(interpret);
        let forward = here(masm);
        load_replacement(masm);
        masm.jump_to_method();
        let forward_from_registers = here(masm);
        load_replacement(masm);
        masm.load(B32, M::SCRATCH, Address::field(M::METHOD, offset_of!(MethodHeader, register_entry)));
        masm.jump_to_register(M::SCRATCH);
        let [resume_returned, resume_threw] = [Exit::Returned, Exit::Threw].map(|exit| resume_after_call(masm, exit));
        let resume_attended = here(masm);
        masm.save_return_address();
        masm.copy(W32, M::SCRATCH, M::METHOD);
        restore_registers(masm);
        masm.jump_to_register(M::SCRATCH);
        let count_class = here(masm);
        count_in_rows(masm);
        let select_from_registers = here(masm);
        store_arguments(masm);
        let select_address = here(masm);
        masm.bind(select);
        select_and_call(masm, helpers[Helper::Select as usize]);
        masm.align(16);
        let dispatch = here(masm);
        call_through_cache(masm, select);
        let enter = here(masm) as usize;
        masm.enter_from_vm();

        let (interpret, native) = (INTERPRET_STUB, NATIVE_STUB);
        let stubs = Self {
            enter,
            interpret,
            native,
            helpers,
            traps,
            dispatch,
            no_room,
            select: select_address,
            interpret_from_registers,
            select_from_registers,
            forward,
            forward_from_registers,
            resume_returned,
            resume_threw,
            resume_attended,
            count_class,
        };
        (stubs, masm.finish().expect("stubs are small"))
    }

    /// What the stub at `address` does, for a disassembler.
    pub fn name(&self, address: usize) -> Option<String> {
        let index = |table: &[u32]| table.iter().position(|&stub| stub as usize == address);
        if let Some(i) = index(&self.helpers) {
            return Some(format!("{:?}", Helper::ALL[i]));
        }
        if let Some(i) = index(&self.traps) {
            return Some(format!("Throw{:?}", Trap::ALL[i]));
        }
        let others = [
            (self.interpret as u32, "Interpret"),
            (self.native as u32, "Native"),
            (self.dispatch, "Dispatch"),
            (self.no_room, "NoRoom"),
            (self.select, "SelectAndCall"),
            (self.interpret_from_registers, "Interpret"),
            (self.select_from_registers, "SelectAndCall"),
            (self.count_class, "CountClass"),
        ];
        let (_, name) = others.into_iter().find(|&(stub, _)| stub as usize == address)?;
        Some(name.to_owned())
    }

    /// The end of all template code. Nothing reaches it while the code is valid.
    pub(crate) fn emit_leave(&self, masm: &mut impl MacroAssembler) {
        masm.call_stub(self.helper(Helper::Leave));
    }

    /// What to write over `len` bytes of template code, so that whatever returns to it runs on to its end.
    pub fn invalid_code(&self, len: usize) -> Vec<u8> {
        let mut masm = HostAssembler::default();
        self.emit_leave(&mut masm);
        let end = masm.finish().expect("it has no branch");
        HostAssembler::NO_OP.iter().copied().cycle().take(len - end.len()).chain(end).collect()
    }

    pub fn helper(&self, helper: Helper) -> u32 {
        self.helpers[helper as usize]
    }

    pub fn trap(&self, trap: Trap) -> u32 {
        self.traps[trap as usize]
    }
}

pub fn context<M: MacroAssembler>(offset: usize) -> Address {
    Address::field(M::CONTEXT, offset)
}

/// Holds if a frame that ends at `frame` must call the VM: the stack is full, or a safepoint is requested.
pub fn past_limit<M: MacroAssembler>(frame: Reg) -> Test {
    Test::Memory(Below, W64, context::<M>(offset_of!(Context, stack_limit)), frame.into())
}

/// The registers for the first slots of a call's arguments. A float travels as its bits.
pub fn argument_registers<M: MacroAssembler>() -> [Reg; REGISTER_ARGUMENTS] {
    let mut free = Reg::all(M::GENERAL & !M::METHOD.bit());
    std::array::from_fn(|_| free.next().expect("enough registers"))
}

/// Whatever the method takes, since the slots beyond its arguments are free.
fn store_arguments<M: MacroAssembler>(masm: &mut M) {
    for (slot, reg) in (0..).zip(argument_registers::<M>()) {
        masm.store(B64, Address::Offset(M::FRAME, FrameShape::argument(slot)), reg.into());
    }
}

/// Allocatable registers that have no role in the calling convention.
pub fn spare_registers<M: MacroAssembler, const N: usize>() -> [Reg; N] {
    let mut spare = Reg::all(M::GENERAL & !(M::METHOD.bit() | M::DETAILS[0].bit() | M::DETAILS[1].bit()));
    std::array::from_fn(|_| spare.next().expect("enough registers"))
}

fn here(masm: &mut impl MacroAssembler) -> u32 {
    (map::CODE.start + masm.offset()) as u32
}

fn load_helper<M: MacroAssembler>(masm: &mut M, helper: Helper) {
    masm.load(B64, M::METHOD, Address::Absolute((map::HELPERS + 8 * helper as usize) as u32));
}

fn load_replacement<M: MacroAssembler>(masm: &mut M) {
    masm.load(B32, M::METHOD, Address::field(M::METHOD, MethodHeader::REPLACEMENT));
}

fn call_vm<M: MacroAssembler>(masm: &mut M) {
    masm.save_return_address();
    masm.store(B64, context::<M>(offset_of!(Context, frame)), M::FRAME.into());
    masm.call_vm();
}

fn has_status<M: MacroAssembler>(status: Status) -> Test {
    Test::Compare(Equal, W32, M::DETAILS[0], Imm(status as i64))
}

fn helper_call<M: MacroAssembler>(masm: &mut M) {
    let unusual = masm.near_label();
    call_vm(masm);
    masm.branch(has_status::<M>(Status::Returned).negated(), unusual);
    masm.leave(0, Exit::Returned);
    masm.bind(unusual);
    unusual_return(masm);
}

/// For a helper that pops the frame from which it is called.
fn popping_helper_call<M: MacroAssembler>(masm: &mut M) {
    let unusual = masm.near_label();
    call_vm(masm);
    masm.load(B64, M::FRAME, context::<M>(offset_of!(Context, frame)));
    masm.branch(has_status::<M>(Status::Returned).negated(), unusual);
    masm.leave(0, Exit::Returned);
    masm.bind(unusual);
    unusual_return(masm);
}

/// Returns the stub's address. It sets the flag by a real call, and then jumps, so that later returns are predicted.
fn resume_after_call<M: MacroAssembler>(masm: &mut M, exit: Exit) -> u32 {
    let set_flag = here(masm);
    masm.save_return_address();
    masm.leave(0, exit);
    let entry = here(masm);
    masm.save_return_address();
    masm.load(B64, M::SCRATCH, Address::Offset(M::FRAME, FrameShape::argument(0)));
    masm.call_stub(set_flag);
    masm.jump_to_register(M::METHOD);
    entry
}

/// Ends a helper's stub when the status is not `Returned`.
fn unusual_return<M: MacroAssembler>(masm: &mut M) {
    let (threw, transfer) = (masm.near_label(), masm.near_label());
    masm.branch(has_status::<M>(Status::Threw), threw);
    masm.load(B64, M::FRAME, context::<M>(offset_of!(Context, frame)));
    masm.drop_return_address();
    masm.branch(has_status::<M>(Status::FrameThrew), threw);
    masm.branch(has_status::<M>(Status::Transfer), transfer);
    masm.leave(0, Exit::Returned);
    masm.bind(threw);
    masm.leave(0, Exit::Threw);
    masm.bind(transfer);
    masm.restore_return_address();
    masm.jump_to_register(M::SCRATCH);
}

/// Extends the frame with the registers, where the collector can update them, and a header whose position is `SCRATCH`.
fn saving_helper_call<M: MacroAssembler>(masm: &mut M, helper: Helper) {
    let unusual = masm.label();
    for (reg, slot) in saved_registers::<M>() {
        masm.store(B64, slot, reg.into());
    }
    masm.address_of(M::FRAME, Address::Offset(M::FRAME, SAVED_REGISTERS_SIZE as i32));
    masm.store(B32, Address::Offset(M::FRAME, FrameShape::POSITION), M::SCRATCH.into());
    load_helper(masm, helper);
    call_vm(masm);
    masm.branch(has_status::<M>(Status::Returned).negated(), unusual);
    restore_registers(masm);
    masm.leave(0, Exit::Returned);
    masm.bind(unusual);
    unusual_return(masm);
}

fn saved_registers<M: MacroAssembler>() -> impl Iterator<Item = (Reg, Address)> {
    Reg::all(M::GENERAL | M::FLOAT).map(|reg| (reg, Address::Offset(M::FRAME, FrameShape::argument(reg.0.into()))))
}

fn restore_registers<M: MacroAssembler>(masm: &mut M) {
    masm.address_of(M::FRAME, Address::Offset(M::FRAME, -(SAVED_REGISTERS_SIZE as i32)));
    for (reg, slot) in saved_registers::<M>() {
        masm.load(B64, reg, slot);
    }
}

/// Does the work of a helper that copies, and returns, unless there is much to copy.
fn copy_if_short<M: MacroAssembler>(masm: &mut M, marks_cards: bool) {
    let ([to, len], done, long) = (M::DETAILS, masm.label(), masm.label());
    copies::short(masm, [M::SCRATCH, to, len], spare_registers::<M, 8>(), done, long);
    masm.bind(done);
    if marks_cards {
        masm.mark_card(Address::Offset(to, -1));
        masm.mark_card(Address::Indexed { base: to, index: len, shift: 0, offset: -1 });
    }
    masm.save_return_address();
    masm.leave(0, Exit::Returned);
    masm.bind(long);
}

fn count_in_rows<M: MacroAssembler>(masm: &mut M) {
    let (class, [row, word]) = (M::SCRATCH, M::DETAILS);
    let borrowed = |index: usize| context::<M>(offset_of!(Context, borrowed) + 8 * index);
    let (vacant, found) = (masm.label(), masm.label());
    masm.save_return_address();
    masm.store(B64, borrowed(0), row.into());
    masm.store(B64, borrowed(1), word.into());
    masm.binary(Binary::UnsignedShiftRight, W64, row, M::SCRATCH, Imm(32));
    for _ in 0..profile::CLASS_ROWS {
        masm.load(B32, word, Address::Offset(row, 0));
        masm.branch(Test::Compare(Equal, W32, word, class.into()), found);
        masm.branch(Test::is_zero(W32, word), vacant);
        masm.address_of(row, Address::Offset(row, 8));
    }
    // The count of other classes comes straight after the rows.
    masm.address_of(row, Address::Offset(row, -4));
    masm.jump(found);
    masm.bind(vacant);
    masm.store(B32, Address::Offset(row, 0), class.into());
    masm.bind(found);
    masm.load(B32, word, Address::Offset(row, 4));
    masm.binary(Binary::Add, W32, word, word, Imm(1));
    masm.store(B32, Address::Offset(row, 4), word.into());
    masm.load(B64, row, borrowed(0));
    masm.load(B64, word, borrowed(1));
    masm.leave(0, Exit::Returned);
}

fn native_call<M: MacroAssembler>(masm: &mut M, interpret: Label) {
    let [status, temporary] = M::DETAILS;
    let threw = masm.near_label();
    // The header is read after the entry that led here, which another thread may only just have stored.
    masm.fence(Fence::Acquire);
    masm.load(B32, temporary, Address::field(M::METHOD, offset_of!(MethodHeader, frame_size)));
    masm.binary(Binary::Add, W64, temporary, temporary, M::FRAME.into());
    masm.branch(past_limit::<M>(temporary), interpret);
    masm.copy(W64, M::SCRATCH, M::FRAME);
    masm.copy(W64, M::FRAME, temporary);
    masm.store(B32, Address::Offset(M::FRAME, FrameShape::METHOD), M::METHOD.into());
    masm.store(B32, Address::Offset(M::FRAME, FrameShape::POSITION), Imm(Position::NATIVE.0.into()));
    masm.load(B32, temporary, Address::field(M::METHOD, offset_of!(MethodHeader, native)));
    masm.binary(Binary::ShiftLeft, W32, temporary, temporary, Imm(3));
    masm.load(B64, M::METHOD, Address::field(temporary, map::NATIVES.start));
    call_vm(masm);
    masm.load(B32, temporary, Address::Offset(M::FRAME, FrameShape::METHOD));
    masm.load(B32, temporary, Address::field(temporary, offset_of!(MethodHeader, frame_size)));
    masm.binary(Binary::Subtract, W64, M::FRAME, M::FRAME, temporary.into());
    masm.branch(Test::is_zero(W32, status).negated(), threw);
    masm.leave(0, Exit::Returned);
    masm.bind(threw);
    masm.leave(0, Exit::Threw);
}

fn select_and_call<M: MacroAssembler>(masm: &mut M, select_helper: u32) {
    let threw = masm.near_label();
    masm.save_return_address();
    masm.call_stub(select_helper);
    masm.branch_if_threw(threw);
    masm.restore_return_address();
    masm.copy(W32, M::METHOD, M::SCRATCH);
    masm.jump_to_method();
    masm.bind(threw);
    masm.leave(0, Exit::Threw);
}

fn call_through_cache<M: MacroAssembler>(masm: &mut M, select: Label) {
    let class = M::SCRATCH;
    let [cache, others] = M::DETAILS;
    let [interface, hash, entry] = spare_registers::<M, 3>();
    let (hit, megamorphic, by_interface) = (masm.label(), masm.label(), masm.label());
    masm.copy(W32, cache, M::METHOD);
    masm.load(B64, M::METHOD, Address::field(cache, offset_of!(InlineCache, first)));
    masm.branch(Test::Compare(Equal, W32, M::METHOD, class.into()), hit);
    masm.load(B32, others, Address::field(cache, offset_of!(InlineCache, others)));
    masm.branch(Test::Compare(Equal, W32, others, Imm(InlineCache::MEGAMORPHIC.into())), megamorphic);
    masm.branch(Test::is_zero(W32, others), select);
    for index in 0..InlineCache::OTHERS {
        masm.load(B64, M::METHOD, Address::field(others, 8 * index));
        masm.branch(Test::Compare(Equal, W32, M::METHOD, class.into()), hit);
    }
    masm.jump(select);
    masm.bind(hit);
    masm.binary(Binary::UnsignedShiftRight, W64, M::METHOD, M::METHOD, Imm(32));
    masm.jump_to_method();

    let index = others;
    masm.bind(megamorphic);
    masm.load(B32, index, Address::field(cache, offset_of!(InlineCache, index)));
    masm.load(B32, interface, Address::field(cache, offset_of!(InlineCache, interface)));
    masm.binary(Binary::ShiftLeft, W32, index, index, Imm(2));
    masm.branch(Test::Compare(NotEqual, W32, interface, Imm(0)), by_interface);
    masm.binary(Binary::Subtract, W32, class, class, index.into());
    masm.load(B32, M::METHOD, Address::Offset(class, ClassHeader::vtable_offset(0)));
    masm.branch(Test::is_zero(W32, M::METHOD), select);
    masm.jump_to_method();

    masm.bind(by_interface);
    masm.load(B32, hash, Address::field(interface, offset_of!(ClassHeader, interface_hash)));
    let methods = find_interface(masm, entry, class, (interface.into(), hash.into()), select);
    masm.load(B32, entry, methods);
    masm.load(B32, M::METHOD, Address::Indexed { base: entry, index, shift: 0, offset: 0 });
    masm.branch(Test::is_zero(W32, M::METHOD), select);
    masm.jump_to_method();
}
