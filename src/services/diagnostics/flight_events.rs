//! As much of the flight recorder as lets a program declare events and look their types up. No recording can start, so
//! no event is ever enabled.

use parking_lot::Mutex;
use rvm_macros::native;

use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Place, Ref, RootSlot, WEAK_GLOBALS};
use crate::objects::jdk;
use crate::objects::jdk::diagnostics::{FLIGHT_EVENT, REGISTERED, annotated, arrays, flight_recorder, registered};
use crate::objects::metadata::{CellAddress, ClassRef};
use crate::objects::thread::Thread;
use crate::services::natives::clocks;

/// The JDK's own file of event types has the lower numbers.
const FIRST_ID: i64 = 1 << 16;

/// By their IDs.
static TYPES: Mutex<Vec<Type>> = Mutex::new(Vec::new());

enum Type {
    BuiltIn(String),
    Class(EventClass),
}

struct EventClass {
    /// Weak.
    mirror: RootSlot,
    /// What the JDK keeps about a class of events, once it has asked. The cell is the class's own.
    configuration: Option<CellAddress>,
}

fn with_class<R>(class: ClassRef, action: impl FnOnce(i64, &mut EventClass) -> R) -> R {
    let mut types = TYPES.lock();
    let is_wanted = |ty: &Type| matches!(ty, Type::Class(known) if known.mirror.get() == Some(class.mirror()));
    let index = types.iter().position(is_wanted).unwrap_or_else(|| {
        types.push(Type::Class(EventClass {
            mirror: WEAK_GLOBALS.lock().add(Some(class.mirror())),
            configuration: None,
        }));
        types.len() - 1
    });
    let Type::Class(known) = &mut types[index] else { unreachable!("it was found as a class") };
    action(FIRST_ID + index as i64, known)
}

#[native("jdk/jfr/internal/JVM.getTypeId(Ljava/lang/Class;)J" since 25)]
fn id_of_class(_: &Thread, class: ClassRef) -> i64 {
    with_class(class, |id, _| id)
}

#[native("jdk/jfr/internal/JVM.getTypeId(Ljava/lang/String;)J" since 25)]
fn id_of_built_in(_: &Thread, name: Ref) -> i64 {
    let (mut types, name) = (TYPES.lock(), name.to_text());
    let index = types.iter().position(|ty| matches!(ty, Type::BuiltIn(known) if *known == name));
    FIRST_ID
        + index.unwrap_or_else(|| {
            types.push(Type::BuiltIn(name));
            types.len() - 1
        }) as i64
}

/// On `java`, a class of events registers itself as it is initialised. Here it does so when it is first asked about.
#[native("jdk/jfr/internal/JVM.getConfiguration(Ljava/lang/Class;)Ljava/lang/Object;" since 25)]
fn configuration_of(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    class.initialize(thread)?;
    let (cell, is_new) = cell_of(class);
    if is_new && registers_itself(thread, class)? {
        flight_recorder::REGISTER.call(thread, &[class.mirror().into()])?;
    }
    Ok(Place::of_cell(cell).load())
}

fn cell_of(class: ClassRef) -> (CellAddress, bool) {
    with_class(class, |_, known| {
        let is_new = known.configuration.is_none();
        (*known.configuration.get_or_insert_with(|| new_cell(class)), is_new)
    })
}

fn new_cell(class: ClassRef) -> CellAddress {
    let cell = class.storage.new_cell_address(class.mirror());
    Place::of_cell(cell).store(None::<Ref>);
    cell
}

fn registers_itself(thread: &Thread, class: ClassRef) -> Throws<bool> {
    if !FLIGHT_EVENT.is_supertype_of(class) {
        return Ok(false);
    }
    let wanted = REGISTERED.load(thread)?.mirror();
    match annotated::ANNOTATION.call(thread, &[class.mirror().into(), wanted.into()])?.get::<Option<Ref>>() {
        Some(annotation) => Ok(registered::VALUE.call(thread, &[annotation.into()])?.get()),
        None => Ok(true),
    }
}

#[native("jdk/jfr/internal/JVM.setConfiguration(Ljava/lang/Class;Ljdk/jfr/internal/event/EventConfiguration;)Z" since 25)]
fn configure(_: &Thread, class: ClassRef, configuration: Option<Ref>) -> bool {
    Place::of_cell(cell_of(class).0).store(configuration);
    true
}

#[native("jdk/jfr/internal/JVM.createJFR(Z)Z" since 25)]
fn create_recorder(thread: &Thread, _simulates_failure: bool) -> Throws<bool> {
    throw!(thread, ILLEGAL_STATE, "rvm does not support flight recording")
}

#[native("jdk/jfr/internal/JVM.isAvailable()Z" since 25, "jdk/jfr/internal/JVM.isRecording()Z" since 25)]
fn can_record(_: &Thread) -> bool {
    false
}

/// The `jfr` tool has an extra command on a VM that was built for debugging.
#[native("jdk/jfr/internal/JVM.isProduct()Z" since 25)]
fn is_product(_: &Thread) -> bool {
    true
}

/// No class is kept from being an event, and none has code added to record one.
#[native(
    "jdk/jfr/internal/JVM.isExcluded(Ljava/lang/Class;)Z" since 25,
    "jdk/jfr/internal/JVM.isInstrumented(Ljava/lang/Class;)Z" since 25
)]
fn is_treated_specially(_: &Thread, _class: ClassRef) -> bool {
    false
}

#[native("jdk/jfr/internal/JVM.registerNatives()V")]
fn register_natives(_: &Thread) {}

/// The recorder logs nothing until it is told a level.
#[native("jdk/jfr/internal/JVM.subscribeLogLevel(Ljdk/jfr/internal/LogTag;I)V")]
fn subscribe_to_log_level(_: &Thread, _tag: Ref, _id: i32) {}

/// The JDK hands over the defaults for a recording as soon as anything is looked up.
#[native(
    "jdk/jfr/internal/JVM.setFileNotification(J)V" since 25,
    "jdk/jfr/internal/JVM.setGlobalBufferCount(J)V" since 25,
    "jdk/jfr/internal/JVM.setGlobalBufferSize(J)V" since 25,
    "jdk/jfr/internal/JVM.setMemorySize(J)V" since 25,
    "jdk/jfr/internal/JVM.setThreadBufferSize(J)V" since 25
)]
fn set_size(_: &Thread, _size: i64) {}

#[native("jdk/jfr/internal/JVM.setStackDepth(I)V" since 25)]
fn set_depth(_: &Thread, _depth: i32) {}

#[native("jdk/jfr/internal/JVM.setDumpPath(Ljava/lang/String;)V" since 25)]
fn set_path(_: &Thread, _path: Option<Ref>) {}

/// It does the same for the VM's own events, which rvm never has.
#[native("jdk/jfr/internal/JVM.setEnabled(JZ)V" since 25, "jdk/jfr/internal/JVM.setStackTraceEnabled(JZ)V" since 25)]
fn switch_event(_: &Thread, _id: i64, _is_on: bool) {}

#[native("jdk/jfr/internal/JVM.counterTime()J")]
fn ticks(_: &Thread) -> i64 {
    clocks::nanos(libc::CLOCK_MONOTONIC)
}

#[native("jdk/jfr/internal/JVM.getTimeConversionFactor()D" since 25)]
fn ticks_per_nanosecond(_: &Thread) -> f64 {
    1.0
}

#[native("jdk/jfr/internal/JVM.getPid()Ljava/lang/String;" since 25)]
fn process_id(thread: &Thread) -> Throws<Ref> {
    runtime::new_string(thread, &std::process::id().to_string())
}

/// JDK 17 generates a class to write each type of event, from fields that HotSpot adds to the event's. Here it has
/// nothing to write.
#[native(
    "jdk/jfr/internal/EventHandlerCreator.createFieldInfos(Ljava/lang/Class;Ljdk/jfr/EventType;)Ljava/util/List;" before 21
)]
fn fields_to_write(thread: &Thread, _class: ClassRef, _type: Ref) -> Throws<Option<Ref>> {
    empty_list(thread)
}

/// The recorder's bean lists the types that could be recorded. The JDK too lists none on a VM that has no recorder.
#[native("jdk/jfr/internal/management/ManagementSupport.getEventTypes()Ljava/util/List;")]
fn recordable_types(thread: &Thread) -> Throws<Option<Ref>> {
    empty_list(thread)
}

fn empty_list(thread: &Thread) -> Throws<Option<Ref>> {
    let none = runtime::new_array_of(thread, jdk::OBJECT.get(), 0)?;
    Ok(arrays::AS_LIST.call(thread, &[none.into()])?.get())
}

#[native("jdk/jfr/internal/EventHandlerCreator.buildWriteMethod()V" before 21)]
fn skip_writer(_: &Thread, _this: Ref) {}

/// Before JDK 25, the same natives have a receiver.
mod with_receiver {
    use super::*;

    #[native("jdk/jfr/internal/JVM.getTypeId(Ljava/lang/Class;)J" before 25)]
    fn id_of_class(thread: &Thread, _this: Ref, class: ClassRef) -> i64 {
        super::id_of_class(thread, class)
    }

    #[native("jdk/jfr/internal/JVM.getTypeId(Ljava/lang/String;)J" before 25)]
    fn id_of_built_in(thread: &Thread, _this: Ref, name: Ref) -> i64 {
        super::id_of_built_in(thread, name)
    }

    #[native(
        "jdk/jfr/internal/JVM.getHandler(Ljava/lang/Class;)Ljava/lang/Object;" before 21,
        "jdk/jfr/internal/JVM.getConfiguration(Ljava/lang/Class;)Ljava/lang/Object;" since 21 before 25
    )]
    fn configuration_of(thread: &Thread, _this: Ref, class: ClassRef) -> Throws<Option<Ref>> {
        super::configuration_of(thread, class)
    }

    #[native(
        "jdk/jfr/internal/JVM.setHandler(Ljava/lang/Class;Ljdk/jfr/internal/handlers/EventHandler;)Z" before 21,
        "jdk/jfr/internal/JVM.setConfiguration(Ljava/lang/Class;Ljdk/jfr/internal/event/EventConfiguration;)Z" since 21 before 25
    )]
    fn configure(thread: &Thread, _this: Ref, class: ClassRef, configuration: Option<Ref>) -> bool {
        super::configure(thread, class, configuration)
    }

    #[native("jdk/jfr/internal/JVM.createJFR(Z)Z" before 25)]
    fn create_recorder(thread: &Thread, _this: Ref, simulates_failure: bool) -> Throws<bool> {
        super::create_recorder(thread, simulates_failure)
    }

    #[native("jdk/jfr/internal/JVM.isAvailable()Z" before 25, "jdk/jfr/internal/JVM.isRecording()Z" before 25)]
    fn can_record(thread: &Thread, _this: Ref) -> bool {
        super::can_record(thread)
    }

    #[native(
        "jdk/jfr/internal/JVM.isExcluded(Ljava/lang/Class;)Z" since 21 before 25,
        "jdk/jfr/internal/JVM.isInstrumented(Ljava/lang/Class;)Z" since 21 before 25
    )]
    fn is_treated_specially(thread: &Thread, _this: Ref, class: ClassRef) -> bool {
        super::is_treated_specially(thread, class)
    }

    #[native(
        "jdk/jfr/internal/JVM.setFileNotification(J)V" before 25,
        "jdk/jfr/internal/JVM.setGlobalBufferCount(J)V" before 25,
        "jdk/jfr/internal/JVM.setGlobalBufferSize(J)V" before 25,
        "jdk/jfr/internal/JVM.setMemorySize(J)V" before 25,
        "jdk/jfr/internal/JVM.setThreadBufferSize(J)V" before 25
    )]
    fn set_size(_: &Thread, _this: Ref, _size: i64) {}

    #[native("jdk/jfr/internal/JVM.setStackDepth(I)V" before 25)]
    fn set_depth(_: &Thread, _this: Ref, _depth: i32) {}

    #[native("jdk/jfr/internal/JVM.setDumpPath(Ljava/lang/String;)V" since 21 before 25)]
    fn set_path(_: &Thread, _this: Ref, _path: Option<Ref>) {}

    #[native("jdk/jfr/internal/JVM.setEnabled(JZ)V" before 25, "jdk/jfr/internal/JVM.setStackTraceEnabled(JZ)V" before 25)]
    fn switch_event(_: &Thread, _this: Ref, _id: i64, _is_on: bool) {}

    #[native("jdk/jfr/internal/JVM.getTimeConversionFactor()D" before 25)]
    fn ticks_per_nanosecond(thread: &Thread, _this: Ref) -> f64 {
        super::ticks_per_nanosecond(thread)
    }

    #[native("jdk/jfr/internal/JVM.getPid()Ljava/lang/String;" before 25)]
    fn process_id(thread: &Thread, _this: Ref) -> Throws<Ref> {
        super::process_id(thread)
    }

    #[native("jdk/jfr/internal/JVM.setSampleThreads(Z)V" before 21)]
    fn set_sampling(_: &Thread, _this: Ref, _samples: bool) {}
}
