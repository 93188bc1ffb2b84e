//! All that the execution core knows of the add-ons: one interface each for the start-up cache, the views and the
//! diagnostic tools.

use std::fmt::Display;
use std::sync::OnceLock;
use std::time::Duration;

use rvm_abi::sites::Reason;
use rvm_jit::Compiled;
use rvm_opt::Cost;

use crate::base::config::config;
use crate::base::memory::Ptr;
use crate::execution::interpreter::OpPointer;
use crate::execution::loading::{Origin, constraints};
use crate::execution::runtime::Throws;
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::{self, VirtualSite};
use crate::execution::tiering;
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::metadata::{ClassRef, LoaderRef, MethodRef, StorageRef};
use crate::objects::thread::{Frame, Thread, World};

static CACHE: OnceLock<&'static dyn Cache> = OnceLock::new();
static VIEWS: OnceLock<&'static dyn Views> = OnceLock::new();
static DIAGNOSTICS: OnceLock<&'static dyn Diagnostics> = OnceLock::new();

/// Each answer saves work whose outcome would have been the same. A prediction is a class that the cache made ahead.
pub trait Cache: Sync {
    /// The class that a built-in loader would define or get from its parent, or `None` if only it can tell.
    fn load(&self, thread: &Thread, loader: LoaderRef, name: &[u8]) -> Option<ClassRef>;
    /// A prediction that was made from these bytes, and that `loader` may adopt.
    fn offer(&self, loader: LoaderRef, name: &[u8], bytes: &[u8]) -> Option<ClassRef>;
    /// Gives an offered class to `loader`, which has its supertypes. Fails if the offer has lapsed.
    fn adopt(&self, class: ClassRef, loader: LoaderRef) -> bool;
    /// The value of `Class::provenance` for a class that is being defined.
    fn provenance(&self, thread: &Thread, loader: LoaderRef, origin: Origin<'_>) -> u16;
    fn class_defined(&self, class: ClassRef, origin: Origin<'_>);
    /// Whether the class is known to verify. This loads what the verifier would.
    fn is_verified(&self, thread: &Thread, class: ClassRef) -> Throws<bool>;
    /// Whether the class is known to put no loader constraints on the methods that it overrides.
    fn overrides_freely(&self, class: ClassRef) -> bool;
    /// The predicted entry with this number has just been resolved in the usual way.
    fn entry_resolved(&self, from: ClassRef, number: u16);
    /// Whether that entry has resolved as predicted, or now has, with no effect that a program could see.
    fn resolve_silently(&self, from: ClassRef, number: u16) -> bool;
    /// The predicted link of an `invokedynamic`, if linking afresh would make the same.
    fn link_site(&self, thread: &Thread, from: ClassRef, op: OpPointer) -> Throws<Option<Link>>;
    /// As `resolve_silently`, for an `invokedynamic`.
    fn link_site_silently(&self, from: ClassRef, op: OpPointer) -> bool;
    /// Whether the cache takes charge of starting this thread, in each run that uses the image being built.
    fn postpones_thread(&self, object: Ref) -> bool;
    /// Whether classes should have their own copies of class files that lie in the JDK's image.
    fn packs_class_files(&self) -> bool;
    /// Whether the VM is linking on behalf of later runs. It must then run no Java code, and record no failure.
    fn links_ahead(&self) -> bool;
    fn vm_exits(&self, world: &World);
}

/// A view never runs Java code, allocates an object or resolves a reference, so it cannot change what a program does.
pub trait Views: Sync {
    fn class_defined(&self, class: ClassRef, origin: Origin<'_>);
    /// The inline cache of the call at a method's `bci` has changed state, on seeing the last of `receivers`.
    fn inline_cache_changed(
        &self,
        call: (MethodRef, u16),
        site: Ptr<VirtualSite>,
        receivers: &mut dyn Iterator<Item = (ClassRef, MethodRef)>,
    );
    /// Whether `method_compiled` needs to know what each stretch of code is for.
    fn wants_annotations(&self) -> bool;
    /// Whether `method_compiled` needs the optimiser's graphs of this method.
    fn wants_graphs(&self, method: MethodRef) -> bool;
    /// This may be called on the optimiser's own thread, which is no Java thread and runs while the world is stopped.
    /// What the compilation names stays loaded during the call. Later, an inlined method may be unloaded before its caller.
    fn method_compiled(&self, compilation: Compilation);
    /// As `method_compiled`, on any thread. The optimiser's state may be locked.
    fn method_set_back(&self, method: MethodRef, setback: Setback<'_>);
    /// A traced method is never compiled or inlined, and calls `trace_step` before each bytecode.
    fn is_traced(&self, method: MethodRef) -> bool;
    fn trace_step(&self, thread: &Thread, frame: Frame);
    /// The call that `frame` is making has had to ask the VM for its target.
    fn trace_call(&self, thread: &Thread, frame: Frame, target: MethodRef);
    /// The pending exception has reached `frame`, which has this entry of its exception table for it, or none.
    fn trace_exception(&self, thread: &Thread, frame: Frame, handler: Option<usize>);
    /// The world is stopped.
    fn vm_exits(&self, status: i32);
}

pub trait Diagnostics: Sync {
    /// For the first `OutOfMemoryError`. Returns what to tell the user.
    fn dump_heap(&self, world: &World) -> String;
    /// The program has loaded the attach API, most likely to load an agent into itself. A tool that finds no listener
    /// sleeps for 100 ms before it looks again.
    fn expect_attach(&self, thread: &Thread);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Template,
    /// Template code that keeps a profile.
    Profiling,
    Optimised,
}

impl Tier {
    pub fn name(self) -> &'static str {
        ["template", "profiling", "optimised"][self as usize]
    }

    pub fn verb(self) -> &'static str {
        ["compiled", "compiled with counters", "optimised"][self as usize]
    }
}

/// A method's new machine code, and where it now lies.
pub struct Compilation {
    pub method: MethodRef,
    pub tier: Tier,
    pub trigger: &'static str,
    pub time: Duration,
    pub address: usize,
    pub compiled: Compiled,
    /// What the optimiser made of each allocation and check, if a view wants annotations.
    pub costs: Vec<Cost>,
    /// The name of each of the optimiser's steps and the graph after it, if a view wants them.
    pub graphs: Vec<(&'static str, String)>,
}

/// Why a method does not run optimised code, or not any longer.
#[derive(Clone, Copy)]
pub enum Setback<'a> {
    /// The optimiser has left it to the templates.
    Declined(&'a dyn Display),
    /// A frame has gone to the interpreter, since a guess about the instruction at `bci` of `method` was wrong.
    Deoptimised { reason: Reason, method: MethodRef, bci: u16 },
    /// Nothing will enter one piece of its code again.
    Retired(&'a str),
}

/// Must come before any class is loaded.
pub fn install(cache: &'static dyn Cache, views: &'static dyn Views) {
    CACHE.get_or_init(|| cache);
    VIEWS.get_or_init(|| views);
    gc::listen(&Tables);
}

pub fn install_diagnostics(diagnostics: &'static dyn Diagnostics) {
    DIAGNOSTICS.get_or_init(|| diagnostics);
}

pub fn diagnostics() -> &'static dyn Diagnostics {
    *DIAGNOSTICS.get().expect("installed at boot")
}

#[inline]
pub fn cache() -> &'static dyn Cache {
    *CACHE.get().expect("installed at boot")
}

#[inline]
pub fn views() -> &'static dyn Views {
    *VIEWS.get().expect("installed at boot")
}

/// The views, if any method is being traced.
#[inline]
pub fn tracer() -> Option<&'static dyn Views> {
    if config().views.trace.is_empty() { None } else { Some(views()) }
}

/// The core's own tables that name classes weakly.
struct Tables;

impl gc::Listener for Tables {
    fn unloading(&self, is_dead: &dyn Fn(StorageRef) -> bool) {
        inline_cache::forget(is_dead);
        constraints::forget(is_dead);
        tiering::forget(is_dead);
    }

    fn marked(&self, world: &World, is_dead: &dyn Fn(StorageRef) -> bool) {
        tiering::optimising::forget(world, is_dead);
    }

    fn world_is_stopped(&self, world: &World) {
        tiering::optimising::free_retired(world);
        tiering::free_invalid(world);
    }
}
