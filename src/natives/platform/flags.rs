//! The flags behind `HotSpotDiagnosticMXBean.getVMOption`. None can be changed while the program runs.

use rvm_macros::native;

use crate::config::flags::{Flag, Origin};
use crate::heap::{Handle, Ref};
use crate::jdk::library::{flag, flag_origin};
use crate::runtime::Throws;
use crate::thread::Thread;
use crate::vm;

#[native("com/sun/management/internal/Flag.getInternalFlagCount()I")]
fn flag_count(_: &Thread) -> i32 {
    vm::config().flags().len() as i32
}

/// Stores the flags that have these names, or all of them, and returns how many there are.
#[native("com/sun/management/internal/Flag.getFlags([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I")]
fn find_flags(thread: &Thread, names: Option<Ref>, found: Handle<'_>, _capacity: i32) -> Throws<i32> {
    let mut flags = vm::config().flags();
    if let Some(names) = names {
        let names: Vec<String> = names.references().flatten().map(Ref::to_text).collect();
        flags.retain(|flag| names.iter().any(|name| name == flag.name));
    }
    flags.truncate(found.length());
    for (index, flag) in flags.iter().enumerate() {
        let object = new_flag(thread, flag)?;
        found.set_reference_at(index, object);
    }
    Ok(flags.len() as i32)
}

fn new_flag(thread: &Thread, flag: &Flag) -> Throws<Ref> {
    let origin = thread.new_string(match flag.origin {
        Origin::Default => "DEFAULT",
        Origin::Ergonomic => "ERGONOMIC",
        Origin::CommandLine => "VM_CREATION",
    })?;
    let origin = thread.root(origin);
    let value_of = flag_origin::VALUE_OF.get(thread)?;
    let origin = thread.root(thread.call_static(value_of, &[(*origin).into()])?.get::<Option<Ref>>());
    let name = thread.root(thread.new_string(flag.name)?);
    let value = thread.new_string(&flag.value)?;
    let (writeable, external) = (false, true);
    flag::NEW.construct(thread, &[(*name).into(), value.into(), writeable.into(), external.into(), (*origin).into()])
}
