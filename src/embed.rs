//! Running Java code inside a Rust program.
//!
//! ```no_run
//! use rvm::embed::{Value, Vm};
//!
//! let vm = Vm::start(["-cp", "out"])?;
//! let larger = vm.call_static("java.lang.Math", "max", "(II)I", [3.into(), 4.into()])?;
//! assert_eq!(larger, Value::Int(4));
//! # Ok::<(), rvm::embed::Error>(())
//! ```
//!
//! The JDK's C libraries must take the program for `libjvm.so`, so it needs this in its `build.rs`:
//!
//! ```no_run
//! let exports = std::env::var("DEP_RVM_EXPORTS").unwrap();
//! println!("cargo::rustc-link-arg=-Wl,-soname,libjvm.so,--export-dynamic,--version-script={exports}");
//! ```

use std::ffi::OsString;
use std::sync::mpsc::{self, Sender};

use rvm_classfile::{FieldType, descriptor, text};

use crate::execution::loading::{self, lookup};
use crate::execution::runtime::{self, Thrown, Throws, throw};
use crate::lifecycle::{launcher, vm};
use crate::objects::heap::{self, Ref};
use crate::objects::jdk;
use crate::objects::metadata::Signature;
use crate::objects::thread::Thread;

const STRING: &[u8] = b"Ljava/lang/String;";

type Job = Box<dyn FnOnce(&Thread) + Send>;

/// The process's one VM. Calls from any thread take turns on Java's `main` thread.
///
/// As under `java`, `System.exit` ends the process, and the JDK handles `SIGINT`, `SIGTERM` and `SIGHUP`.
#[derive(Debug)]
pub struct Vm {
    jobs: Sender<Job>,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The result of a `void` method.
    Void,
    Null,
    Boolean(bool),
    Byte(i8),
    /// A UTF-16 code unit.
    Char(u16),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// Passed where a method takes a `String`.
    String(String),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A bad option, no JDK, or a second VM.
    #[error("cannot start the VM: {0}")]
    Start(String),
    /// The descriptor is malformed, or the values do not fit it. Nothing was called.
    #[error("{0}")]
    Signature(String),
    /// Java threw this, perhaps for want of the class or the method.
    #[error("{class}{}", message.as_ref().map(|message| format!(": {message}")).unwrap_or_default())]
    Exception { class: String, message: Option<String> },
}

impl Vm {
    /// Boots a VM, with the options that the `rvm` command takes before a program's name.
    pub fn start(options: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Vm, Error> {
        let config = launcher::configure(options.into_iter().map(Into::into));
        let config = config.map_err(|error| Error::Start(error.to_string()))?;
        let ((jobs, queue), (report, booted)) = (mpsc::channel::<Job>(), mpsc::channel());
        let serve = move |thread: &'static Thread, boot: Throws<()>| {
            _ = report.send(boot.map_err(|Thrown| Error::Start(take_exception(thread).to_string())));
            while let Ok(job) = thread.blocking(|| queue.recv()) {
                job(thread);
            }
            // Java's other threads live on, and their collections must not wait for this one.
            thread.become_safe();
        };
        vm::start_as_guest(config, serve).map_err(Error::Start)?;
        booted.recv().expect("the main thread reports its boot").map(|()| Vm { jobs })
    }

    /// Calls a static method, of any access, of a class on the class path or in the JDK.
    ///
    /// `class` is a name such as `com.acme.Main`, and `descriptor` is as `javap -s` prints it. The method may take and
    /// return primitives and strings.
    pub fn call_static(
        &self,
        class: &str,
        name: &str,
        descriptor: &str,
        arguments: impl Into<Vec<Value>>,
    ) -> Result<Value, Error> {
        let arguments = arguments.into();
        check(descriptor, &arguments)?;
        let encode = |text: &str| text::from_utf16(&Vec::from_iter(text.encode_utf16()));
        let (class, name, descriptor) = (encode(&class.replace('.', "/")), encode(name), encode(descriptor));
        self.on_main_thread(move |thread| {
            call(thread, &class, &Signature::new(&name, &descriptor), &arguments).map_err(|_| take_exception(thread))
        })
    }

    /// Ends the process as `System.exit` does: shutdown hooks run, and views such as `--report` are written.
    pub fn exit(self, status: i32) -> ! {
        self.on_main_thread(move |thread| {
            // A failure here cannot change the status.
            _ = jdk::shutdown::SHUTDOWN.call(thread, &[]);
            runtime::exit(thread, status)
        });
        unreachable!("the process has ended")
    }

    fn on_main_thread<R: Send + 'static>(&self, job: impl FnOnce(&Thread) -> R + Send + 'static) -> R {
        let (answer, answered) = mpsc::channel();
        _ = self.jobs.send(Box::new(move |thread| _ = answer.send(job(thread))));
        answered.recv().expect("the main thread serves for as long as there is a `Vm`")
    }
}

fn check(signature: &str, arguments: &[Value]) -> Result<(), Error> {
    let refuse = |reason: String| Err(Error::Signature(reason));
    let bytes = signature.as_bytes();
    if !descriptor::is_method(bytes) {
        return refuse(format!("{signature} is not a method descriptor, such as (II)I"));
    }
    if !descriptor::parameters(bytes).eq(arguments.iter().map(Value::descriptor)) {
        return refuse(format!("the arguments {arguments:?} do not fit {signature}"));
    }
    match descriptor::result(bytes) {
        [_] | STRING => Ok(()),
        _ => refuse(format!("{signature} returns neither a primitive nor a String")),
    }
}

fn call(thread: &Thread, class: &[u8], signature: &Signature<'_>, arguments: &[Value]) -> Throws<Value> {
    let loader = loading::loader_of(jdk::jni::class_loader::GET_SYSTEM.call(thread, &[])?.get());
    let class = loading::load(thread, loader, class)?;
    let callable = lookup::in_lineage(class, signature).filter(|it| it.is_static() && it.name() != b"<clinit>");
    let Some(method) = callable else { throw!(thread, NO_SUCH_METHOD, "static {}", signature.in_java(Some(class))) };
    let mut values = Vec::new();
    for argument in arguments {
        let value = runtime::preserving(thread, &mut values, || argument.to_java(thread))?;
        values.push(value);
    }
    let result = runtime::call_static(thread, method, &values)?;
    Ok(Value::from_java(FieldType::of(descriptor::result(signature.descriptor)), result))
}

fn take_exception(thread: &Thread) -> Error {
    let Some(exception) = thread.take_exception() else { return Error::Start("the JDK has said why".into()) };
    let message = exception.get(&jdk::throwable::MESSAGE).map(Ref::to_text);
    Error::Exception { class: exception.class().to_string(), message }
}

impl Value {
    fn descriptor(&self) -> &'static [u8] {
        match self {
            Self::Null | Self::String(_) => STRING,
            Self::Void => b"V",
            Self::Boolean(_) => b"Z",
            Self::Byte(_) => b"B",
            Self::Char(_) => b"C",
            Self::Short(_) => b"S",
            Self::Int(_) => b"I",
            Self::Long(_) => b"J",
            Self::Float(_) => b"F",
            Self::Double(_) => b"D",
        }
    }

    fn to_java(&self, thread: &Thread) -> Throws<heap::JavaValue> {
        Ok(match *self {
            Self::Void | Self::Null => None::<Ref>.into(),
            Self::Boolean(value) => value.into(),
            Self::Byte(value) => value.into(),
            Self::Char(value) => value.into(),
            Self::Short(value) => value.into(),
            Self::Int(value) => value.into(),
            Self::Long(value) => value.into(),
            Self::Float(value) => value.into(),
            Self::Double(value) => value.into(),
            Self::String(ref text) => runtime::new_string(thread, text)?.into(),
        })
    }

    fn from_java(ty: Option<FieldType>, value: heap::JavaValue) -> Self {
        ty.map_or(Self::Void, |ty| match ty {
            FieldType::Boolean => Self::Boolean(value.get()),
            FieldType::Byte => Self::Byte(value.get()),
            FieldType::Char => Self::Char(value.get()),
            FieldType::Short => Self::Short(value.get()),
            FieldType::Int => Self::Int(value.get()),
            FieldType::Long => Self::Long(value.get()),
            FieldType::Float => Self::Float(value.get()),
            FieldType::Double => Self::Double(value.get()),
            FieldType::Reference => value.get::<Option<Ref>>().map_or(Self::Null, |text| Self::String(text.to_text())),
        })
    }
}

macro_rules! conversions {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions!(
    bool => Boolean, i8 => Byte, u16 => Char, i16 => Short, i32 => Int, i64 => Long, f32 => Float, f64 => Double,
    String => String, &str => String
);
