//! Which runs may share an image. A key is a hash, so it reveals nothing of what went into it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::jars::Stamp;
use crate::base::config::{Config, Entry, Program};
use crate::base::memory::hash;
use crate::base::memory::pages::page_size;
use crate::execution::invoke::shortcuts;
use crate::objects::jdk::boot_state::{CLASS_PATH, GRAPH_PROPERTIES, MAIN_MODULE, MODULE_PROPERTIES, PACKAGE_PREFIXES};

/// How far an image takes the JDK's boot.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// Only `java.base` is there. The boot layer will hold paths and open files, so each run makes its own.
    BeforeModules,
    WithModules,
}

impl Stage {
    pub fn of(config: &Config) -> Self {
        let is_in_graph =
            |name: &OsString| GRAPH_PROPERTIES.iter().any(|known| name.as_bytes().starts_with(known.as_bytes()));
        let is_jdk_alone =
            config.boot_class_path.is_empty() && module_properties(config).iter().all(|(name, _)| is_in_graph(name));
        if is_jdk_alone { Self::WithModules } else { Self::BeforeModules }
    }
}

pub struct Keys {
    pub stage: Stage,
    /// Covers this build of rvm, the CPU, the page size, the JDK, the options that shape the module graph, and
    /// whether there are Java agents. A run with one has no boot image, as any class of that might need changing.
    pub boot: String,
    /// Covers the class path, the module path, the entry point and the Java agents too.
    pub program: String,
    /// A hash of the entry point alone.
    pub entry: u32,
    /// Whether the entry point may lie in the JDK.
    pub may_be_tool: bool,
}

impl Keys {
    /// Fails with the reason if the run must do without the cache.
    pub fn new(config: &Config, program: &Program) -> Result<Self, String> {
        if let Some(reason) = objection(config) {
            return Err(reason.into());
        }
        // Under an emulator only opening this path leads to rvm; `stat` describes the emulator.
        let own = File::open("/proc/self/exe").and_then(|file| file.metadata());
        let own = own.map_err(|_| "rvm's own file cannot be identified")?;
        let jdk = config.java_home.join("lib/modules").metadata().map_err(|_| "the JDK cannot be identified")?;
        let files = [Stamp::of(&own), Stamp::of(&jdk)];
        let has_agents = !config.tools.java_agents.is_empty();
        let options =
            (Stage::of(config), has_agents, config.verify, config.enable_preview, booted_module_properties(config));
        let boot = digest(&(files, rvm_jit::has_cpu_extensions(), page_size(), config.java_home.as_os_str(), options));

        let class_path = class_path(config);
        // What a source file's run loads is mostly the compiler, wherever it is run.
        let is_source_alone = matches!(program.entry, Entry::Source) && class_path == [Path::new(".")];
        let may_be_relative = Stage::of(config) == Stage::BeforeModules
            || !is_source_alone && class_path.iter().any(|entry| entry.is_relative());
        let folder = may_be_relative.then(std::env::current_dir).transpose();
        let folder = folder.map_err(|_| "the working directory is gone")?.map(PathBuf::into_os_string);
        let entry = match &program.entry {
            Entry::Class(name) | Entry::Module(name) => name.as_bytes(),
            // A jar is the class path.
            Entry::Jar(_) => b"-jar",
            Entry::Source => b"--source",
        };
        let may_be_tool = matches!(program.entry, Entry::Module(_) | Entry::Source);
        let class_path: Vec<OsString> = class_path.iter().map(|entry| without_serial_number(entry)).collect();
        let stamp = |jar: &Path| jar.metadata().ok().map(|file| Stamp::of(&file));
        let agents: Vec<_> = config.tools.java_agents.iter().map(|it| (stamp(&it.jar), &it.options)).collect();
        let program = digest(&(&boot, class_path, module_properties(config), folder, entry, agents));
        Ok(Self { stage: Stage::of(config), boot, program, entry: hash(entry), may_be_tool })
    }
}

/// A temporary jar, such as the one that Surefire starts each fork with, has a random number or the time in its name.
/// The digits are left out, so that such runs share an image. That is safe, as an image only predicts classes.
fn without_serial_number(entry: &Path) -> OsString {
    const SHORTEST_SERIAL: usize = 9;
    let name = entry.file_name().unwrap_or_default().as_bytes();
    let has_serial = name.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= SHORTEST_SERIAL);
    if !has_serial || !name.ends_with(b".jar") {
        return entry.into();
    }
    let rest: Vec<u8> = name.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect();
    entry.with_file_name(OsStr::from_bytes(&rest)).into()
}

fn digest(value: &impl Serialize) -> String {
    let hash = Sha256::digest(postcard::to_stdvec(value).expect("plain data"));
    format!("{:032x}", u128::from_le_bytes(*hash.first_chunk().expect("32 bytes")))
}

fn objection(config: &Config) -> Option<&'static str> {
    let is_in_jdk = |(name, _): &(String, bool)| PACKAGE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let assertions = &config.assertions;
    if !config.cache {
        Some("--no-cache or an option that steers a compiler switches it off")
    } else if config.observes() {
        Some("an option asks to see the VM at work from the start")
    } else if assertions.system || assertions.classes.iter().chain(&assertions.packages).any(is_in_jdk) {
        Some("the JDK's assertions are on")
    } else if !config.finalization {
        Some("finalisation is off")
    } else if !shortcuts::are_enabled(config) {
        Some("a property changes how lambdas are linked")
    } else {
        None
    }
}

pub fn module_properties(config: &Config) -> Vec<(OsString, OsString)> {
    config
        .properties
        .iter()
        .filter(|(name, _)| name.as_bytes().starts_with(MODULE_PROPERTIES.as_bytes()))
        .cloned()
        .collect()
}

/// Those that an image has acted on already.
pub fn booted_module_properties(config: &Config) -> Vec<(OsString, OsString)> {
    if Stage::of(config) == Stage::WithModules { module_properties(config) } else { Vec::new() }
}

/// The class path, unless a main module stands in for it.
pub fn class_path_text(config: &Config) -> Option<&OsStr> {
    let text = config.property(CLASS_PATH).unwrap_or_default();
    (!text.is_empty() || config.property(MAIN_MODULE).is_none()).then_some(text)
}

pub fn class_path(config: &Config) -> Vec<PathBuf> {
    let entries = class_path_text(config).into_iter().flat_map(std::env::split_paths);
    entries.map(|entry| if entry.as_os_str().is_empty() { ".".into() } else { entry }).collect()
}
