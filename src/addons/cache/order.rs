//! What a run asks of the process that builds an image, and how it starts one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Deserialize, Serialize};

use super::Session;
use super::catalogue::Listing;
use super::key::{self, Stage};
use super::profile::Profile;
use crate::base::config::Config;

/// The argument that makes rvm a builder. It reads its order from standard input.
pub const BUILD_COMMAND: &str = "--build-cache";

#[derive(Serialize, Deserialize)]
pub struct Order<'a> {
    pub folder: OsString,
    pub key: String,
    pub boot_key: String,
    /// How other programs may find the image. A boot image has none.
    pub listing: Option<Listing>,
    pub stage: Stage,
    /// Which of the JDK's classes to initialise, among those that can be.
    pub initializes: Initializes,
    /// An order to have fulfilled before this one, or nothing.
    #[serde(with = "serde_bytes")]
    pub first: &'a [u8],
    /// Whether the order comes from a builder, which lends its turn while it waits for the outcome.
    pub has_turn: bool,
    pub java_home: OsString,
    pub feature_release: u16,
    pub module_properties: Vec<(OsString, OsString)>,
    pub verify: bool,
    pub enable_preview: bool,
    pub cpu_extensions: bool,
    /// The jars that the application loader may read.
    pub jars: Vec<OsString>,
    #[serde(borrow)]
    pub profile: Profile<'a>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Initializes {
    None,
    ThoseUsed,
    All,
}

impl<'a> Order<'a> {
    /// For the boot image, which any program may use.
    pub fn for_boot(session: &Session, config: &Config, profile: Profile<'a>) -> Self {
        let Session { store, keys, .. } = session;
        Self {
            folder: store.folder.clone().into(),
            key: keys.boot.clone(),
            boot_key: keys.boot.clone(),
            listing: None,
            stage: keys.stage,
            initializes: Initializes::All,
            first: &[],
            has_turn: false,
            java_home: config.java_home.clone().into(),
            feature_release: config.feature_release,
            module_properties: key::booted_module_properties(config),
            verify: config.verify,
            enable_preview: config.enable_preview,
            cpu_extensions: config.cpu_extensions,
            jars: Vec::new(),
            profile,
        }
    }

    pub fn for_program(session: &Session, config: &Config, profile: Profile<'a>, first: &'a [u8]) -> Self {
        let opened = super::open_jars().into_iter().map(|(path, _)| path);
        let named = key::class_path(config).into_iter().filter_map(|entry| std::path::absolute(entry).ok());
        Self {
            key: session.keys.program.clone(),
            listing: Some(Listing::of_this_run(&session.keys, session.methods_beyond_boot())),
            // A transformer must see each class before it is initialised.
            initializes: if config.tools.java_agents.is_empty() { Initializes::ThoseUsed } else { Initializes::None },
            first,
            jars: opened.chain(named).map(OsString::from).collect(),
            ..Self::for_boot(session, config, profile)
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("plain data")
    }
}

fn memory_file() -> io::Result<File> {
    Ok(memfd_create("rvm-cache", MemfdFlags::CLOEXEC)?.into())
}

/// The builder may outlive this process, and shares no pipe or terminal with it.
pub fn start_builder(order: &Order<'_>) -> io::Result<Child> {
    let (input, output) = (BufWriter::new(memory_file()?), memory_file()?);
    let mut input = postcard::to_io(order, input).map_err(io::Error::other)?.into_inner()?;
    input.rewind()?;
    keep_descriptors_from_children()?;
    let mut command = Command::new("/proc/self/exe");
    command.arg0("rvm").arg(BUILD_COMMAND).env_clear().current_dir("/").process_group(0);
    command.stdin(input).stdout(output.try_clone()?).stderr(output).spawn()
}

/// The program's sockets, locks and pipes must close when it exits, and the JDK opens them all as inheritable.
fn keep_descriptors_from_children() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Some(descriptor @ 3..) = entry?.file_name().to_str().and_then(|name| name.parse::<i32>().ok()) {
            // SAFETY: this only sets a flag, and fails harmlessly for a descriptor that has been closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}
