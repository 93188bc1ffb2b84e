//! The system properties and arguments that come from the VM and its command line.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rvm_macros::native;

use crate::base::config::{config, home};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk;
use crate::objects::jdk::library::{VERSION_PROPS, properties, version_props};
use crate::objects::thread::Thread;

const FIXED: [(&str, &str); 6] = [
    ("java.vm.specification.name", "Java Virtual Machine Specification"),
    ("java.vm.specification.vendor", "Oracle Corporation"),
    ("java.vm.name", "rvm 64-Bit VM"),
    ("java.vm.vendor", "rvm"),
    ("jdk.debug", "release"),
    ("sun.management.compiler", "rvm template compiler"),
];

/// Decodes an argument, a path or an environment variable in the locale's encoding, as `java` does.
pub fn new_platform_string(thread: &Thread, text: &OsStr) -> Throws<Ref> {
    if let Some(ascii) = text.to_str().filter(|text| text.is_ascii()) {
        return runtime::new_string(thread, ascii);
    }
    // SAFETY: the result is a C string, and nothing changes the locale once the JDK has set it.
    let encoding = unsafe { CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) };
    let bytes = thread.root(runtime::new_array_from(thread, text.as_bytes())?);
    let encoding = runtime::new_string_from_utf8(thread, encoding.to_bytes())?;
    jdk::string::DECODE.construct(thread, &[bytes.load().into(), encoding.into()])
}

/// `LD_LIBRARY_PATH`, then the folders that are built into `java`. Debian and Ubuntu have their own.
fn library_path(is_debian: bool) -> OsString {
    let triple = format!("{}-linux-gnu", std::env::consts::ARCH);
    let mut path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    if !path.is_empty() {
        path.push(":");
    }
    path.push("/usr/java/packages/lib:");
    if is_debian {
        path.push(format!("/usr/lib/{triple}/jni:/lib/{triple}:/usr/lib/{triple}:/usr/lib/jni"));
    } else {
        path.push("/usr/lib64:/lib64");
    }
    path.push(":/lib:/usr/lib");
    path
}

/// Whether one of those built the JDK. Only its classes are sure to say, so until the boot it is taken to be so.
static IS_DEBIAN: AtomicBool = AtomicBool::new(true);

/// What agents have set, which overrides the command line.
pub static FROM_AGENTS: Mutex<Vec<(OsString, OsString)>> = Mutex::new(Vec::new());

/// Those that need no Java code to tell. A later one wins.
pub fn before_boot() -> Vec<(OsString, OsString)> {
    let config = config();
    let mode = if config.jit_threshold.is_some() { "mixed mode" } else { "interpreted mode" };
    let computed = [
        ("java.vm.specification.version", config.feature_release.to_string().into()),
        ("java.home", config.java_home.clone().into()),
        // A home has no link to a library that the JDK has gained since.
        ("sun.boot.library.path", home::real_jdk(&config.java_home).join("lib").into()),
        ("java.library.path", library_path(IS_DEBIAN.load(Relaxed))),
        ("java.vm.info", mode.into()),
    ];
    let own = FIXED.map(|(name, value)| (name, value.into())).into_iter().chain(computed);
    let own = own.map(|(name, value)| (name.into(), value));
    own.chain(config.properties.iter().cloned()).chain(FROM_AGENTS.lock().clone()).collect()
}

/// Names and values in turn; a later one wins.
#[native("jdk/internal/util/SystemProps$Raw.vmProperties()[Ljava/lang/String;")]
fn vm_properties(thread: &Thread) -> Throws<Ref> {
    // Libraries parse the VM's version as the JDK's, which on HotSpot it is.
    let build =
        runtime::non_null(thread, VERSION_PROPS.initialized(thread)?.mirror().get(&version_props::BUILD))?.to_text();
    IS_DEBIAN.store(build.contains("Debian") || build.contains("Ubuntu"), Relaxed);
    let pairs = [("java.vm.version".into(), build.into())].into_iter().chain(before_boot());
    let texts: Vec<OsString> = pairs.flat_map(|(name, value)| [name, value]).collect();
    runtime::new_array_with(thread, jdk::STRING.get(), &texts, |text| new_platform_string(thread, text))
}

#[native("sun/management/VMManagementImpl.getVmArguments0()[Ljava/lang/String;")]
fn managed_vm_arguments(thread: &Thread, _this: Ref) -> Throws<Ref> {
    vm_arguments(thread)
}

#[native("jdk/internal/misc/VM.getRuntimeArguments()[Ljava/lang/String;")]
fn vm_arguments(thread: &Thread) -> Throws<Ref> {
    runtime::new_array_with(thread, jdk::STRING.get(), &config().vm_arguments, |argument| {
        new_platform_string(thread, argument)
    })
}

#[native("jdk/internal/vm/VMSupport.initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;")]
fn agent_properties(thread: &Thread, table: Handle<'_>) -> Throws<Ref> {
    let config = config();
    let command =
        config.properties.iter().rfind(|(name, _)| name == "sun.java.command").map(|(_, value)| value.clone());
    let arguments = config.vm_arguments.join(OsStr::new(" "));
    for (name, value) in
        [("sun.java.command", command.unwrap_or_default()), ("sun.jvm.args", arguments), ("sun.jvm.flags", "".into())]
    {
        let value = new_platform_string(thread, &value)?;
        properties::SET
            .call(thread, &[table.load().into(), runtime::intern_literal(name.as_bytes()).into(), value.into()])?;
    }
    Ok(table.load())
}

/// Unlike `java.io.tmpdir`, the same for every process.
#[native("jdk/internal/vm/VMSupport.getVMTemporaryDirectory()Ljava/lang/String;")]
fn temporary_directory(thread: &Thread) -> Throws<Ref> {
    runtime::new_string(thread, "/tmp")
}
