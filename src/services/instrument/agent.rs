//! Starting a Java agent, and passing class files to its transformers.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::base::config::config;
use crate::base::config::tools::JavaAgent;
use crate::execution::loading::{boot_path, lookup};
use crate::execution::redefinition::{self, ClassFileEvent, Transformer};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::instrument::{instrumentation, modules};
use crate::objects::jdk::jni::class_loader;
use crate::objects::metadata::{Signature, package_name};
use crate::objects::thread::Thread;
use crate::services::natives::new_platform_string;

/// Java code knows each by its position.
static AGENTS: boxcar::Vec<Agent> = boxcar::Vec::new();

thread_local! {
    /// The hooks that the thread is in. A hook does not see the classes that it loads itself.
    static RUNNING: RefCell<Vec<*const Hook>> = const { RefCell::new(Vec::new()) };
}

pub struct Agent {
    pub jar: PathBuf,
    pub can_retransform: bool,
    /// For its transformers that cannot retransform, and for those that can.
    hooks: [Hook; 2],
}

pub struct Hook {
    can_retransform: bool,
    /// The agent's `InstrumentationImpl`.
    instrumentation: OnceLock<RootSlot>,
    has_transformers: AtomicBool,
}

/// How an agent comes to be started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    CommandLine,
    /// It is part of the program's own jar.
    Launcher,
    Attach,
}

impl Occasion {
    /// The attribute of the manifest that names the agent's class.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::CommandLine => "Premain-Class",
            Self::Launcher => "Launcher-Agent-Class",
            Self::Attach => "Agent-Class",
        }
    }
}

impl Agent {
    pub fn numbered(number: i64) -> &'static Self {
        &AGENTS[number as usize]
    }

    pub fn hook(&self, can_retransform: bool) -> &Hook {
        &self.hooks[usize::from(can_retransform)]
    }
}

/// Calls the agent's `premain` or `agentmain`. The system class loader must have its jar.
pub fn start(thread: &Thread, agent: &JavaAgent, occasion: Occasion) -> Throws<()> {
    let class = match agent.class(occasion.attribute()) {
        Ok(class) => class,
        Err(message) => throw!(thread, INTERNAL, "{message}"),
    };
    // The launcher has seen to the others, and so the JDK knows where their resources are too.
    if occasion != Occasion::CommandLine {
        agent.boot_class_path().into_iter().for_each(boot_path::append);
    }
    if occasion == Occasion::Attach {
        modules::LOAD.call(thread, &[runtime::new_string(thread, instrumentation::MODULE)?.into()])?;
    }
    let object = thread.root(create(thread, agent, occasion)?);
    let class = thread.root(runtime::new_string(thread, class)?);
    let options = agent.options.as_ref().map(|options| new_platform_string(thread, options)).transpose()?;
    let main = match occasion {
        Occasion::CommandLine => &instrumentation::CALL_PREMAIN,
        Occasion::Launcher | Occasion::Attach => &instrumentation::CALL_AGENTMAIN,
    };
    main.call(thread, &[object.load().into(), class.load().into(), options.into()]).map(drop)
}

/// Makes the agent's `InstrumentationImpl`.
fn create(thread: &Thread, agent: &JavaAgent, occasion: Occasion) -> Throws<Ref> {
    let hooks = [false, true].map(|can_retransform| Hook {
        can_retransform,
        instrumentation: OnceLock::new(),
        has_transformers: AtomicBool::new(false),
    });
    let can_retransform = agent.asks_for("Can-Retransform-Classes");
    let number = AGENTS.push(Agent { jar: agent.jar.clone(), can_retransform, hooks });
    let [can_redefine, can_set_prefix] =
        ["Can-Redefine-Classes", "Can-Set-Native-Method-Prefix"].map(|capability| agent.asks_for(capability).into());
    let warns = occasion == Occasion::Attach && config().tools.dynamic_agents.is_none();
    let arguments = [(number as i64).into(), can_redefine, can_set_prefix, warns.into()];
    let object = if instrumentation::NEW.exists() {
        instrumentation::NEW.construct(thread, &arguments[..3])?
    } else {
        instrumentation::NEW_WARNING.construct(thread, &arguments)?
    };
    let root = GLOBALS.lock().add(Some(object));
    for hook in &AGENTS[number].hooks {
        hook.instrumentation.get_or_init(|| root);
        redefinition::add_transformer(hook);
    }
    Ok(object)
}

pub fn append_to_system_path(thread: &Thread, jar: &Path) -> Throws<()> {
    let loader = thread.root(runtime::non_null(thread, class_loader::GET_SYSTEM.call(thread, &[])?.get())?);
    let [name, descriptor] = instrumentation::APPEND_TO_PATH;
    let Some(append) = lookup::in_lineage(loader.load().class(), &Signature::new(name, descriptor))
        .filter(|method| !method.is_static())
    else {
        throw!(thread, UNSUPPORTED_OPERATION, "Not supported");
    };
    let jar = new_platform_string(thread, jar.as_os_str())?;
    runtime::call(thread, append, &[loader.load().into(), jar.into()]).map(drop)
}

impl Hook {
    pub fn set_has_transformers(&self, has_transformers: bool) {
        self.has_transformers.store(has_transformers, Release);
    }

    fn call(&self, thread: &Thread, event: &ClassFileEvent<'_>, bytes: &[u8]) -> Throws<Option<Vec<u8>>> {
        let name = thread.root(event.name.map(|name| runtime::new_string_from_utf8(thread, name)).transpose()?);
        let bytes = runtime::new_array_from(thread, bytes)?;
        // The JDK knows which module any other class is in.
        let package = event.name.and_then(|name| event.loader.find_package(package_name(name)));
        let module =
            package.filter(|package| package.module.name.is_some()).and_then(|package| package.module.object());
        let arguments = [
            self.instrumentation.get().and_then(|root| root.get()).into(),
            module.into(),
            event.loader.object().into(),
            name.load().into(),
            event.redefined.map(|class| class.mirror()).into(),
            event.protection_domain.load().into(),
            bytes.into(),
            self.can_retransform.into(),
        ];
        let result: Option<Ref> = instrumentation::TRANSFORM.call(thread, &arguments)?.get();
        Ok(result.map(|array| array.elements::<u8>().to_vec()))
    }
}

impl Transformer for Hook {
    fn can_retransform(&self) -> bool {
        self.can_retransform
    }

    fn transform(&self, thread: &Thread, event: &ClassFileEvent<'_>, bytes: &[u8]) -> Option<Vec<u8>> {
        let this = std::ptr::from_ref(self);
        if !self.has_transformers.load(Acquire) || RUNNING.with_borrow(|running| running.contains(&this)) {
            return None;
        }
        RUNNING.with_borrow_mut(|running| running.push(this));
        let result = self.call(thread, event, bytes);
        RUNNING.with_borrow_mut(|running| running.retain(|&other| other != this));
        // A transformer that throws has changed nothing.
        thread.take_exception();
        result.ok().flatten()
    }
}
