//! The flags behind `HotSpotDiagnosticMXBean.getVMOption`. None can be changed while the program runs.

use rvm_macros::native;

use crate::base::config::config;
use crate::base::config::flags::{Flag, Origin};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::library::{flag, flag_origin};
use crate::objects::thread::Thread;

#[native("com/sun/management/internal/Flag.getInternalFlagCount()I")]
fn flag_count(_: &Thread) -> i32 {
    config().flags().len() as i32
}

/// Stores the flags that have these names, or all of them, and returns how many there are.
#[native("com/sun/management/internal/Flag.getFlags([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I")]
fn find_flags(thread: &Thread, names: Option<Ref>, found: Handle<'_>, _capacity: i32) -> Throws<i32> {
    let mut flags = config().flags();
    if let Some(names) = names {
        let names: Vec<String> = names.references().flatten().map(Ref::to_text).collect();
        flags.retain(|flag| names.iter().any(|name| name == flag.name));
    }
    flags.truncate(found.load().length());
    for (index, flag) in flags.iter().enumerate() {
        let object = new_flag(thread, flag)?;
        found.load().set_reference_at(index, object);
    }
    Ok(flags.len() as i32)
}

fn new_flag(thread: &Thread, flag: &Flag) -> Throws<Ref> {
    let origin = match flag.origin {
        Origin::Default => "DEFAULT",
        Origin::Ergonomic => "ERGONOMIC",
        Origin::CommandLine => "VM_CREATION",
    };
    let origin = thread.root(runtime::new_string(thread, origin)?);
    let value_of = flag_origin::VALUE_OF.get(thread)?;
    let origin = thread.root(runtime::call_static(thread, value_of, &[origin.load().into()])?.get::<Option<Ref>>());
    let name = thread.root(runtime::new_string(thread, flag.name)?);
    let value = runtime::new_string(thread, &flag.value)?;
    let writeable = false;
    let external = true;
    flag::NEW
        .construct(thread, &[name.load().into(), value.into(), writeable.into(), external.into(), origin.load().into()])
}
