//! The registers of a thread that a signal has interrupted.

pub struct Interrupted {
    /// The address of the instruction.
    pub address: usize,
    /// The frame pointer, if that instruction is in compiled code.
    pub frame: usize,
}

impl Interrupted {
    pub fn of(context: &libc::ucontext_t) -> Self {
        let machine = &context.uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let [address, frame] = [libc::REG_RIP, libc::REG_RBP].map(|register| machine.gregs[register as usize]);
        #[cfg(target_arch = "aarch64")]
        let [address, frame] =
            [machine.pc, machine.regs[usize::from(<crate::HostAssembler as crate::masm::MacroAssembler>::FRAME.0)]];
        Self { address: address as usize, frame: frame as usize }
    }

    /// Makes the thread carry on from `address` when the handler returns.
    pub fn resume_at(context: &mut libc::ucontext_t, address: usize) {
        #[cfg(target_arch = "x86_64")]
        let counter = &mut context.uc_mcontext.gregs[libc::REG_RIP as usize];
        #[cfg(target_arch = "aarch64")]
        let counter = &mut context.uc_mcontext.pc;
        *counter = address as _;
    }
}
