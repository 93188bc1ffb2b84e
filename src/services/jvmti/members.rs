//! Methods and fields, with their breakpoints and watchpoints.

use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_classfile::{Attributes, Instruction, access};

use super::abi::{CText, Error, Out, Status, c_text, give_array, optional_text, require};
use super::capabilities::can;
use super::classes::{class_of, text_attribute};
use super::environment::Env;
use crate::execution::debugging::{self, Point};
use crate::objects::metadata::{FieldRef, MethodRef, StorageRef, registry};
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;

/// The methods whose ids agents have used, by address. Agents keep ids for longer than classes last.
static KNOWN: LazyLock<Mutex<HashMap<u32, MethodRef>>> = LazyLock::new(Mutex::default);

/// As in JNI, the address of the method that programs link to. With [`Self::OBSOLETE`], that of code which a redefinition
/// has replaced.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MethodId(u64);

impl MethodId {
    const OBSOLETE: u64 = 1;

    /// The id of the code that a frame is running.
    pub fn of(running: MethodRef) -> Self {
        let (method, mark) = if running.is_obsolete() { (running, Self::OBSOLETE) } else { (running.original(), 0) };
        KNOWN.lock().insert(method.address(), method);
        Self(u64::from(method.address()) | mark)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    fn is_obsolete(self) -> bool {
        self.0 & Self::OBSOLETE != 0
    }

    /// The code that it names.
    fn get(self) -> Result<MethodRef, Error> {
        let address = u32::try_from(self.0 & !Self::OBSOLETE).map_err(|_| Error::INVALID_METHODID)?;
        let known = KNOWN.lock().get(&address).copied();
        let search = || {
            let mut methods = registry().classes().flat_map(|class| class.methods.pointers());
            methods.find(|method| method.address() == address).inspect(|&found| _ = KNOWN.lock().insert(address, found))
        };
        let method = known.or_else(search).ok_or(Error::INVALID_METHODID)?;
        Ok(if self.is_obsolete() { method } else { method.current() })
    }

    /// The method with the attributes that describe that code.
    fn declaration(self) -> Result<MethodRef, Error> {
        Ok(if self.is_obsolete() { self.get()? } else { self.get()?.declaration() })
    }

    /// As `declaration`, for a method that is not native. Its offsets are those of the code as it runs.
    fn with_code(self, thread: &Thread) -> Result<MethodRef, Error> {
        let (running, declared) = (self.get()?, self.declaration()?);
        require(!declared.is(access::NATIVE), Error::NATIVE_METHOD)?;
        let may_have_subroutines = running.class.source.major_version <= 50 && !running.is(access::ABSTRACT);
        if may_have_subroutines && !running.is_prepared() {
            let _keep_loaded = thread.root(running.class.anchor());
            running.holder().link(thread)?;
            running.prepare(thread)?;
        }
        Ok(if may_have_subroutines { running } else { declared })
    }
}

pub fn forget_ids(is_dead: impl Fn(StorageRef) -> bool) {
    KNOWN.lock().retain(|_, method| !is_dead(method.class.storage));
}

/// As in JNI, the address of the field.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct FieldId(u64);

impl FieldId {
    pub fn of(field: FieldRef) -> Self {
        Self(field.address().into())
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    fn get(self, class: Object) -> Result<FieldRef, Error> {
        let class = class_of(class)?;
        let mut fields = class.lineage().chain(class.all_interfaces()).flat_map(|holder| holder.fields.pointers());
        fields.find(|field| u64::from(field.address()) == self.0).ok_or(Error::INVALID_FIELDID)
    }
}

fn is_synthetic(flags: u16, attributes: Attributes<'_>) -> bool {
    const SYNTHETIC: u16 = 0x1000;
    flags & SYNTHETIC != 0 || attributes.get(b"Synthetic").is_some()
}

pub extern "C" fn field_name(
    env: Env,
    class: Object,
    id: FieldId,
    name: Out<CText>,
    descriptor: Out<CText>,
    generic: Out<CText>,
) -> Status {
    env.run(|_| {
        let field = id.get(class)?.declaration();
        name.offer(|| c_text(field.name()))?;
        descriptor.offer(|| c_text(field.descriptor()))?;
        generic.offer(|| optional_text(text_attribute(field.class.pool(), field.attributes(), b"Signature")))
    })
}

pub extern "C" fn field_class(env: Env, class: Object, id: FieldId, result: Out<Object>) -> Status {
    env.run(|thread| result.set(Object::local(thread, id.get(class)?.class.mirror())))
}

pub extern "C" fn field_modifiers(env: Env, class: Object, id: FieldId, result: Out<i32>) -> Status {
    env.run(|_| result.set(id.get(class)?.access.into()))
}

pub extern "C" fn is_field_synthetic(env: Env, class: Object, id: FieldId, result: Out<bool>) -> Status {
    env.with(can::GET_SYNTHETIC)?.run(|_| {
        let field = id.get(class)?;
        result.set(is_synthetic(field.access, field.attributes()))
    })
}

pub extern "C" fn method_name(
    env: Env,
    id: MethodId,
    name: Out<CText>,
    descriptor: Out<CText>,
    generic: Out<CText>,
) -> Status {
    env.run(|_| {
        let method = id.declaration()?;
        name.offer(|| c_text(method.name()))?;
        descriptor.offer(|| c_text(method.descriptor()))?;
        generic.offer(|| optional_text(text_attribute(method.class.pool(), method.attributes(), b"Signature")))
    })
}

pub extern "C" fn method_class(env: Env, id: MethodId, result: Out<Object>) -> Status {
    env.run(|thread| result.set(Object::local(thread, id.get()?.holder().mirror())))
}

pub extern "C" fn method_modifiers(env: Env, id: MethodId, result: Out<i32>) -> Status {
    env.run(|_| result.set(id.get()?.access.into()))
}

pub extern "C" fn is_native(env: Env, id: MethodId, result: Out<bool>) -> Status {
    env.run(|_| result.set(id.get()?.is(access::NATIVE)))
}

pub extern "C" fn is_method_synthetic(env: Env, id: MethodId, result: Out<bool>) -> Status {
    env.with(can::GET_SYNTHETIC)?.run(|_| {
        let method = id.declaration()?;
        result.set(is_synthetic(method.access, method.attributes()))
    })
}

pub extern "C" fn is_obsolete(env: Env, id: MethodId, result: Out<bool>) -> Status {
    env.run(|_| result.set(id.get()?.is_obsolete()))
}

pub extern "C" fn max_locals(env: Env, id: MethodId, result: Out<i32>) -> Status {
    env.run(|thread| result.set(id.with_code(thread)?.code().map_or(0, |code| code.max_locals.into())))
}

pub extern "C" fn argument_slots(env: Env, id: MethodId, result: Out<i32>) -> Status {
    env.run(|thread| result.set(id.with_code(thread)?.argument_slots().into()))
}

/// An abstract method's are both -1.
pub extern "C" fn locations(env: Env, id: MethodId, first: Out<i64>, last: Out<i64>) -> Status {
    env.run(|thread| {
        let len = id.with_code(thread)?.code().map_or(0, |code| code.bytecode.len() as i64);
        first.set(if len == 0 { -1 } else { 0 })?;
        last.set(len - 1)
    })
}

pub extern "C" fn bytecodes(env: Env, id: MethodId, count: Out<i32>, array: Out<*mut u8>) -> Status {
    env.with(can::GET_BYTECODES)?.run(|thread| {
        give_array(id.with_code(thread)?.code().map(|code| code.bytecode.to_vec()).unwrap_or_default(), &count, &array)
    })
}

#[repr(C)]
pub struct Line {
    start: i64,
    number: i32,
}

pub extern "C" fn lines(env: Env, id: MethodId, count: Out<i32>, array: Out<*mut Line>) -> Status {
    env.with(can::GET_LINES)?.run(|thread| {
        let method = id.with_code(thread)?;
        let rows = method.code().ok_or(Error::ABSENT_INFORMATION)?.lines(method.class.pool());
        let lines: Vec<_> = rows.map(|(start, number)| Line { start: start.into(), number: number.into() }).collect();
        require(!lines.is_empty(), Error::ABSENT_INFORMATION)?;
        give_array(lines, &count, &array)
    })
}

#[repr(C)]
pub struct Variable {
    start: i64,
    length: i32,
    name: CText,
    descriptor: CText,
    generic: CText,
    slot: i32,
}

pub extern "C" fn variables(env: Env, id: MethodId, count: Out<i32>, array: Out<*mut Variable>) -> Status {
    env.with(can::ACCESS_LOCALS)?.run(|thread| {
        let method = id.with_code(thread)?;
        let (code, pool) = (method.code().ok_or(Error::ABSENT_INFORMATION)?, method.class.pool());
        // A compiler leaves out the table of a method with no variables, even where it writes the others.
        let has_table = |method: MethodRef| {
            method.code().is_some_and(|code| code.attributes(pool).get(b"LocalVariableTable").is_some())
        };
        require(method.class.methods.pointers().any(has_table), Error::ABSENT_INFORMATION)?;
        let variables = code.local_variables(pool).map(|row| {
            let generic = code.generic_variables(pool).find(|other| (other.start, other.slot) == (row.start, row.slot));
            Ok(Variable {
                start: row.start.into(),
                length: row.length.into(),
                name: c_text(pool.utf8(row.name))?,
                descriptor: c_text(pool.utf8(row.descriptor))?,
                generic: optional_text(generic.map(|generic| pool.utf8(generic.descriptor)))?,
                slot: row.slot.into(),
            })
        });
        give_array(variables.collect::<Result<_, Error>>()?, &count, &array)
    })
}

fn switch_point(env: Env, thread: &Thread, point: Point, sets: bool) -> Status {
    let _keep_loaded = thread.root(point.class().anchor());
    thread.stop_the_world(|world| match sets {
        true => require(debugging::add_point(world, point, env.owner()), Error::DUPLICATE),
        false => require(
            debugging::remove_points(world, |other, owner| (other, owner) == (point, env.owner())),
            Error::NOT_FOUND,
        ),
    })
}

pub extern "C" fn switch_breakpoint<const SETS: bool>(env: Env, id: MethodId, location: i64) -> Status {
    env.with(can::BREAK)?.run(|thread| {
        let method = id
            .with_code(thread)
            .map_err(|error| if error == Error::NATIVE_METHOD { Error::INVALID_LOCATION } else { error })?;
        let is_at_location = |&(bci, _): &(u16, Instruction<'_>)| i64::from(bci) == location;
        let found = method.code().and_then(|code| code.instructions().find(is_at_location));
        switch_point(env, thread, Point::Break(id.get()?, found.ok_or(Error::INVALID_LOCATION)?.0), SETS)
    })
}

pub extern "C" fn switch_watch<const WRITES: bool, const SETS: bool>(env: Env, class: Object, id: FieldId) -> Status {
    env.with(if WRITES { can::WATCH_WRITES } else { can::WATCH_READS })?
        .run(|thread| switch_point(env, thread, Point::Watch { field: id.get(class)?, writes: WRITES }, SETS))
}
